# Rule fitting-request-is-placed: fitting gang never started.
# The same as parent-app-slot-leak, with a gang waiting.
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, max_apps: 1}, {name: root.b.c, guaranteed: {memory: 1GB}}]
breaks:
  rule: fitting-request-is-placed
  kind: "fitting gang never started"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b.c, size: {memory: 1GB}}
  - schedule: {}
  - stop: 2
  - request: {ask: 3, app: 3, queue: root.b.c, size: {memory: 1GB}, gang: true}
