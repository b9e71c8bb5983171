# Rule agrees-with-reference: accepted over the average quota (negative-time-phase).
# PeriodicRLESparseResourceAllocation.getRangeOverlapping takes a start below zero for the start of a period,
# which shifts the pattern. Real dates avoid this.
# At step 2: add of reservation 2: want rejected (user a would average 100.0% of 2 MB over [0, 2); the limit
# is 50%), got accepted
# Values that matter: policy.window; step 1: period, intervals.1.{to,memory}; step 2: period,
# intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 2, vcores: 0}
  step: 1
  max_period: 3
  policy: {name: capacity-over-time, window: 2, instantaneous: 100, average: 50}
steps:
  - add: {id: 1, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - add: {id: 2, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: rejected
