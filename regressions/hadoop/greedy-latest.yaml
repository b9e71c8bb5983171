# Rule agrees-with-reference: rejected instead of accepted (greedy-latest).
# The greedy agent, working back from the deadline, misreads what is free, so it misses room or overbooks.
# At step 1: reserve of reservation 1: want accepted, got rejected (Resources at time 0 would be
# overcommitted by accepting reservation: reservation_0_0001, as (1=<memory:2, vCores:0>) > (0=<memory:1,
# vCores:1>))
# Values that matter: capacity.memory; step 1: stages.1.{memory,duration,containers,gang},
# stages.2.{memory,duration,containers,gang}.
version: 1
plan:
  capacity: {memory: 1, vcores: 1}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
  calculator: dominant
  agent: {name: greedy, latest: true, smoothness: 1}
steps:
  - reserve:
      id: 1
      user: a
      arrival: 0
      deadline: 2
      stages: [{memory: 1, vcores: 0, duration: 1}, {memory: 1, vcores: 0, duration: 1}]
    want: {verdict: accepted, intervals: [{from: 0, to: 2, memory: 1, vcores: 0}]}
