# Rule starved-are-served: app never given its fair share (reservation-blocks-preemption).
# FSPreemptionThread takes a node's reservation off its free space, even if it is the claimant's own or its
# holder is no longer starved, and then finds too few victims.
# At step 8: after 4 rounds left alone, app 3 still waits for 3072 MB/1 vcores, though it is owed 3072 MB of
# its fair share; node 1 has 3072 MB/0 vcores free, and other apps could lose 2048 MB/1 vcores there and keep
# their shares
# Values that matter: queues.1.{fair_timeout,threshold}; step 1: vcores; step 3: count, memory, vcores; step
# 8: memory, vcores.
version: 1
fair:
  assign_multiple: true
  dynamic_assign: false
  preemption: {recheck: 0}
  queues: [{name: root.a, fair_timeout: 5000, threshold: 100}]
breaks:
  rule: starved-are-served
  kind: "app never given its fair share"
steps:
  - join: {node: 1, memory: 9216, vcores: 3}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 3, memory: 2048, vcores: 1}
  - monitor: {}
  - heartbeat: 1
  - submit: {app: 2, queue: root.a}
  - submit: {app: 3, queue: root.a}
  - ask: {app: 3, count: 1, memory: 3072, vcores: 1}
