# Rule fitting-request-is-placed: fitting request never placed.
# App 2 has a reservation, which counts against max_apps in its leaf and every parent. RemoveApplication takes
# it off only in the leaf, so root.b has lost that place for good.
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, max_apps: 1}, {name: root.b.c, guaranteed: {memory: 1GB}}]
breaks:
  rule: fitting-request-is-placed
  kind: "fitting request never placed"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b.c, size: {memory: 1GB}}
  - schedule: {}
  - stop: 2
  - request: {ask: 3, app: 3, queue: root.b.c, size: {memory: 1GB}}
