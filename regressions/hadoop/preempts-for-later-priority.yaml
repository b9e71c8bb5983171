# Rule preemption-stops: preemption never stops (preempts-for-later-priority).
# FSPreemptionThread seeks victims for each of a starved app's requests, but FSAppAttempt.assignContainer
# tries only the first that fits the node's total. Room that was freed for a later, smaller request goes back
# to the victim, for ever.
# At step 6: left alone under constant demand, the cluster went on preempting: 61 kills among at most 13
# containers; this cycle came round 61 times: app 2 of root.a is preempted, waiting for room: app 1 of root.a
# → app 2 of root.a gets the room → again
version: 1
fair:
  dynamic_assign: false
  preemption: {recheck: 0}
  queues: [{name: root.a, fair_timeout: 0}]
breaks:
  rule: preemption-stops
  kind: "preemption never stops"
steps:
  - join: {node: 1, memory: 8192, vcores: 8}
  - submit: {app: 1, queue: root.a, am: {memory: 1024, vcores: 1}}
  - ask: {app: 1, count: 2, memory: 2048, vcores: 1}
  - submit: {app: 2, queue: root.a}
  - ask: {app: 2, count: 8, memory: 1024, vcores: 1}
  - ask: {app: 1, priority: 2, count: 1, memory: 1024, vcores: 1}
