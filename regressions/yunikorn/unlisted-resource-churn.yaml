# Rule preemption-stops: preemption never stops.
# The cause is that of unlisted-resource-preempts. The guarantees of root.a and root.a.c.d list only memory,
# so root.a.b and root.a.c.d take a vcore from each other for ever.
version: 1
quota:
  preemption: {}
  queues:
    - {name: root.a, guaranteed: {memory: 1GB}}
    - {name: root.a.b}
    - {name: root.a.c, guaranteed: {vcores: 1}}
    - {name: root.a.c.d, guaranteed: {memory: 1GB}}
breaks:
  rule: preemption-stops
  kind: "preemption never stops"
steps:
  - set_node: {node: 1, size: {vcores: 2}}
  - request: {ask: 1, app: 1, queue: root.a.b, size: {vcores: 1}}
  - request: {ask: 2, count: 2, app: 2, queue: root.a.c.d, size: {vcores: 1}}
