# Rule preemption-stops: preemption never stops (min-share-churn).
# A queue below its minimum takes victims that cannot bring it nearer, such as its own apps, for ever.
# At step 4: left alone under constant demand, the cluster went on preempting: 29 kills among at most 5
# containers
# Values that matter: step 1: memory; step 4: memory, vcores.
version: 1
fair:
  dynamic_assign: false
  preemption: {wait: 0}
  queues: [{name: root.a, min: {memory: 0, vcores: 3}, min_timeout: 0}]
breaks:
  rule: preemption-stops
  kind: "preemption never stops"
steps:
  - join: {node: 1, memory: 2048, vcores: 2}
  - submit: {app: 1, queue: root.a}
  - submit: {app: 2, queue: root.a}
  - ask: {app: 2, count: 3, memory: 1024, vcores: 1}
