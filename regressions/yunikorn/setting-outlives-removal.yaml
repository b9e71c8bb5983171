# Rule starved-are-served: starved queue never served.
# UpdateQueueProperties reads only the properties that are present, so a queue stays protected after its
# preemption.policy is removed (YUNIKORN-3245).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a, protected: true}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: starved-are-served
  kind: "starved queue never served"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - reconfigure: {quota: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}}
