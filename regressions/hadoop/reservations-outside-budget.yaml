# Rule victims-keep-share: round over budget (reservations-outside-budget).
# FifoCandidatesSelector drops an app's node reservations even when they do not fit the round's budget.
# At step 8: the round takes 2048 MB/1 vcores, and its budget is 308 MB/0 vcores (10% of the cluster)
# Values that matter: step 3: am.memory; step 4: memory.
version: 1
capacity:
  preemption: {wait: 0}
  queues: [{name: root.a, capacity: 50}, {name: root.b, capacity: 50}]
breaks:
  rule: victims-keep-share
  kind: "round over budget"
steps:
  - join: {node: 1, memory: 2048, vcores: 0}
  - join: {node: 2, memory: 1024, vcores: 0}
  - submit: {app: 1, queue: root.a, am: {memory: 1024, vcores: 1}}
  - ask: {app: 1, count: 1, memory: 2048, vcores: 1}
  - heartbeat: 1
  - heartbeat: 1
  - submit: {app: 2, queue: root.b, am: {memory: 1024, vcores: 1}}
  - monitor: {}
