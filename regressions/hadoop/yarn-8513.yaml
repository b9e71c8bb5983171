# Rule no-repeated-proposal: rejected proposal repeated (yarn-8513).
# A queue's limit is the lower of two whole vectors by the calculator, but a commit must fit every maximum in
# each resource. So heartbeats repeat a proposal that is always rejected.
# At step 7: node 1 was proposed 5464 MB/1 vcores for app 2 at priority 1, and the commit rejected it; with
# nothing changed it was proposed again (root.b holds 10928 MB/2 vcores of at most 24576 MB/3 vcores)
# Values that matter: min_allocation.vcores; step 3: vcores; step 5: vcores.
version: 1
capacity:
  calculator: dominant
  min_allocation: {memory: 1366, vcores: 1}
  max_allocation: {memory: 11264, vcores: 1}
  queues: [{name: root.a, capacity: 70}, {name: root.b, capacity: 30, max: 50}]
breaks:
  rule: no-repeated-proposal
  kind: "rejected proposal repeated"
steps:
  - join: {node: 1, memory: 49152, vcores: 7}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 3, memory: 10240, vcores: 1, rack_local: true}
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 3, memory: 5120, vcores: 1, rack_local: true}
  - heartbeat: 1
  - heartbeat: 1
