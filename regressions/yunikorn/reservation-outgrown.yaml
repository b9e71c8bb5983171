# Rule fitting-request-is-placed: node kept for an ask that is too large for it.
# Node 1 is reserved for ask 2, and then shrinks below it. tryReservedAllocate lets a reservation expire only
# when its queue or user lacks headroom, so the node stays closed to ask 3.
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB, vcores: 1}}]
breaks:
  rule: fitting-request-is-placed
  kind: "node kept for an ask that is too large for it"
steps:
  - set_node: {node: 1, size: {memory: 1GB, vcores: 1}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB, vcores: 1}}
  - schedule: {}
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 3, app: 1, queue: root.a, size: {memory: 1GB}}
