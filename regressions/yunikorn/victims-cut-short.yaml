# Rule preemption-makes-room: victims leave no node with room.
# TryPreemption stops taking its chosen victims once they exceed the ask in any one resource, though another
# is still short (YUNIKORN-3137).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 3GB, vcores: 3}}]
breaks:
  rule: preemption-makes-room
  kind: "victims leave no node with room"
steps:
  - set_node: {node: 1, size: {memory: 3GB, vcores: 3}}
  - request: {ask: 1, count: 3, app: 1, queue: root.a, size: {memory: 1GB, vcores: 1}}
  - schedule: {}
  - request: {ask: 4, app: 2, queue: root.b, size: {memory: 1GB, vcores: 3}}
  - schedule: {}
