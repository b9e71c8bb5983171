# Rule preemption-makes-room: victims leave no room under the maximum.
# An ask that its own queue's maximum bars takes a victim from another queue, which cannot help it
# (YUNIKORN-3241).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a, guaranteed: {memory: 2}, max: {vcores: 1}}, {name: root.b}]
breaks:
  rule: preemption-makes-room
  kind: "victims leave no room under the maximum"
steps:
  - set_node: {node: 1, size: {memory: 2, vcores: 2}}
  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {memory: 1, vcores: 1}}
  - request: {ask: 3, app: 2, queue: root.b, size: {memory: 1, vcores: 1}}
  - schedule: {}
