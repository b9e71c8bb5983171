# Rule fitting-request-is-placed: fitting gang never started.
# The same as pinned-ask-stalls-all, with a gang behind the pinned ask.
version: 1
quota:
  queues: [{name: root.a}]
breaks:
  rule: fitting-request-is-placed
  kind: "fitting gang never started"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - set_node: {node: 2, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 2GB}, node: 1, priority: 1}
  - request: {ask: 2, app: 2, queue: root.a, size: {memory: 1GB}, gang: true}
