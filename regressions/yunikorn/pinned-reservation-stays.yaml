# Rule fitting-request-is-placed: node kept for an ask that its limits bar.
# Ask 2 has reserved its pinned node when ask 3 takes its queue to the maximum. tryReservedAllocate never lets
# the reservation of a pinned ask expire, so the empty node stays closed to ask 4.
version: 1
quota:
  queues: [{name: root.a}, {name: root.b, max: {memory: 1GB}}]
breaks:
  rule: fitting-request-is-placed
  kind: "node kept for an ask that its limits bar"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - set_node: {node: 2, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}, node: 2, priority: 1}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}, node: 2}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
  - withdraw: 1
  - request: {ask: 4, app: 1, queue: root.a, size: {memory: 1GB}}
