# Rule agrees-with-reference: rejected although it fits (yarn-7548-overflow).
# CapacityOverTimePolicy reads the user's load until one window after the request, and lets the last level
# run on to time 2^63−1. The area and the time both overflow, leaving a phantom average in the first window.
# At step 1: add of reservation 1: want accepted, got rejected (Integral (avg over time) quota capacity 1.0
# over a window of 0 seconds, would be exceeded by accepting reservation: reservation_0_0001, as
# (-9223372036854775807=<memory:4, vCores:0>) > (0=<memory:2, vCores:0>))
# Values that matter: max_period, policy.window; step 1: period, intervals.1.{from,to,memory},
# intervals.2.{from,to}.
version: 1
plan:
  capacity: {memory: 2, vcores: 0}
  step: 1
  max_period: 2
  policy: {name: capacity-over-time, window: 2, instantaneous: 100, average: 100}
steps:
  - add:
      id: 1
      user: a
      period: 2
      intervals: [{from: 4, to: 5, memory: 2, vcores: 0}, {from: 5, to: 6, memory: 1, vcores: 0}]
    want: accepted
