# Rule fitting-request-is-placed: fitting request never placed.
# Ask 1 is pinned to a node that is too small for it. tryRequiredNode answers every cycle with a reservation,
# which the node refuses, and the cycle ends there. Ask 2 is never tried.
version: 1
quota:
  queues: [{name: root.a}]
breaks:
  rule: fitting-request-is-placed
  kind: "fitting request never placed"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - set_node: {node: 2, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 2GB}, node: 1}
  - request: {ask: 2, app: 1, queue: root.a, size: {memory: 1GB}}
