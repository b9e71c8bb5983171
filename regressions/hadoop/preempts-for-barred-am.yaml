# Rule preemption-stops: preemption never stops (preempts-for-barred-am).
# FSAppAttempt counts an AM as starved although maxAMShare keeps it from starting, so others are preempted
# for it for ever.
# At step 4: left alone under constant demand, the cluster went on preempting: 29 kills among at most 5
# containers
# Values that matter: step 1: memory, vcores; step 3: vcores; step 4: am.{memory,vcores}.
version: 1
fair:
  preemption: {recheck: 0}
  queues: [{name: root.a, am_share: 0, fair_timeout: 0}]
breaks:
  rule: preemption-stops
  kind: "preemption never stops"
steps:
  - join: {node: 1, memory: 4096, vcores: 3}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 3, memory: 1024, vcores: 1}
  - submit: {app: 2, queue: root.a, am: {memory: 1024, vcores: 1}}
