# Rule preemption-makes-room: victims leave no room under the maximum.
# The same as victims-cut-short, where the room is needed under a maximum.
version: 1
quota:
  preemption: {}
  queues:
    - {name: root.a, max: {vcores: 3}}
    - {name: root.a.b}
    - {name: root.a.c, guaranteed: {memory: 3GB, vcores: 3}}
breaks:
  rule: preemption-makes-room
  kind: "victims leave no room under the maximum"
steps:
  - set_node: {node: 1, size: {memory: 3GB, vcores: 4}}
  - request: {ask: 1, count: 3, app: 1, queue: root.a.b, size: {memory: 1GB, vcores: 1}}
  - schedule: {}
  - request: {ask: 4, app: 2, queue: root.a.c, size: {memory: 1GB, vcores: 3}}
  - schedule: {}
