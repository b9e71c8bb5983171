# Rule responds: error.
# The cause is that of pinned-ask-stalls-all. Here the pinned ask cancels the reservation of ask 3, fails to
# make its own, and ask 3 reserves the node again, for ever.
version: 1
quota:
  queues: [{name: root.a}]
breaks:
  rule: responds
  kind: "error"
steps:
  - set_node: {node: 1, size: {memory: 1GB, vcores: 2}}
  - set_node: {node: 2, size: {memory: 3GB, vcores: 1}}
  - request: {ask: 1, count: 3, app: 1, queue: root.a, size: {memory: 1GB, vcores: 1}}
  - advance: 2s
  - request: {ask: 4, app: 2, queue: root.a, size: {memory: 2GB, vcores: 1}, node: 1}
  - schedule: {}
