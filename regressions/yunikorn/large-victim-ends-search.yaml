# Rule starved-are-served: starved queue never served.
# calculateVictimsByNode stops at the first victim that is larger than what the claimant's guarantee has left,
# and never looks at the smaller ask 1.
version: 1
quota:
  preemption: {}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: starved-are-served
  kind: "starved queue never served"
steps:
  - set_node: {node: 1, size: {memory: 3GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - advance: 1s
  - request: {ask: 2, app: 1, queue: root.a, size: {memory: 2GB}}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.b, size: {memory: 1GB}}
