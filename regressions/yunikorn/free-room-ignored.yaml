# Rule starved-are-served: starved queue never served.
# One victim and the free room of node 1 are enough, so only one is chosen. TryPreemption then gives up,
# because the victims alone are smaller than the ask (YUNIKORN-3449).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 2GB}}]
breaks:
  rule: starved-are-served
  kind: "starved queue never served"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - advance: 1s
  - set_node: {node: 2, size: {memory: 2GB}}
  - request: {ask: 3, count: 2, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - set_node: {node: 1, size: {memory: 3GB}}
  - request: {ask: 5, app: 2, queue: root.b, size: {memory: 2GB}}
