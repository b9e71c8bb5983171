# Rule agrees-with-reference: accepted over the average quota (periodic-average-horizon).
# A periodic request's average is checked around its first occurrence only.
# At step 2: add of reservation 2: want rejected (user a would average 100.0% of 2 MB over [3, 4); the limit
# is 50%), got accepted
# Values that matter: step 1: intervals.1.{from,memory}; step 2: period, intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 2, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 1, instantaneous: 100, average: 50}
steps:
  - add: {id: 1, user: a, intervals: [{from: 3, to: 4, memory: 1, vcores: 0}]}
    want: accepted
  - add: {id: 2, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: rejected
