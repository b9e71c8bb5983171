# Rule fitting-request-is-placed: node kept for an ask that is too large for it.
# Node 2 is reserved for ask 2, and then loses a resource that the ask needs. tryReservedAllocate lets a
# reservation expire only when its queue or user lacks headroom, so the node stays closed to ask 3.
version: 1
quota:
  queues: [{name: root.a}]
breaks:
  rule: fitting-request-is-placed
  kind: "node kept for an ask that is too large for it"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - set_node: {node: 2, size: {memory: 2GB, vcores: 1}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}, node: 2, priority: 1}
  - request: {ask: 2, app: 2, queue: root.a, size: {memory: 2GB, vcores: 1}}
  - advance: 3s
  - schedule: {}
  - set_node: {node: 2, size: {memory: 2GB, gpu: 1}}
  - request: {ask: 3, app: 1, queue: root.a, size: {gpu: 1}}
