# Rule agrees-with-reference: rejected although it fits (average-rounding).
# CapacityOverTimePolicy rounds the running average at both ends of a window, and the quota down, so it errs
# by a unit either way.
# At step 1: add of reservation 1: want accepted, got rejected (Integral (avg over time) quota capacity 0.5
# over a window of 0 seconds, would be exceeded by accepting reservation: reservation_0_0001, as
# (1=<memory:1, vCores:0>) > (-2=<memory:0, vCores:0>))
# Values that matter: capacity.memory, policy.window; step 1: intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 2, instantaneous: 100, average: 50}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
