# Rule agrees-with-reference: rejected although it fits (update-double-count).
# CapacityOverTimePolicy.validate adds the old version to the user's load, where it should subtract it.
# At step 2: update of reservation 1: want accepted, got rejected (Integral (avg over time) quota capacity
# 1.0 over a window of 0 seconds, would be exceeded by accepting reservation: reservation_0_0001, as
# (1=<memory:3, vCores:0>) > (-1=<memory:1, vCores:0>))
# Values that matter: step 1: intervals.1.memory; step 2: intervals.1.memory.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 1, instantaneous: 100, average: 100}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - update: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
