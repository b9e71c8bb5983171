# Rule preempts-only-what-is-owed: preemption for a queue that is not owed.
# checkPreemptionQueueGuarantees asks whether the ask fits what is left of the guarantee, and a resource that
# is not listed always fits.
version: 1
quota:
  preemption: {}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: preempts-only-what-is-owed
  kind: "preemption for a queue that is not owed"
steps:
  - set_node: {node: 1, size: {memory: 1GB, gpu: 1}}
  - request: {ask: 1, app: 1, queue: root.a, size: {gpu: 1}}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.b, size: {gpu: 1}}
  - schedule: {}
