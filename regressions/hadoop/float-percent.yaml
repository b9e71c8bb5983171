# Rule agrees-with-reference: rejected although it fits (float-percent).
# Quotas are computed in 32-bit floats and truncated, so 70% of 10 is 6.
# At step 1: add of reservation 1: want accepted, got rejected (Resources at time 0 would be overcommitted by
# accepting reservation: reservation_0_0001, as (0=<memory:7, vCores:0>) > (0=<memory:6, vCores:0>))
# Values that matter: capacity.memory, policy.instantaneous; step 1: intervals.1.memory.
version: 1
plan:
  capacity: {memory: 10, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 1, instantaneous: 70, average: 100}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 7, vcores: 0}]}
    want: accepted
