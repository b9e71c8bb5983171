# Rule agrees-with-reference: accepted over capacity (periodic-capacity-horizon).
# A periodic request is checked over one maximum period from its start, so it overcommits one-offs outside
# that.
# At step 2: add of reservation 2: want rejected (the plan would hold 2 MB over [0, 1), which is 1 MB more
# than its capacity of 1 MB), got accepted
# Values that matter: capacity.memory; step 1: intervals.1.{to,memory}; step 2: period,
# intervals.1.{from,to,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - add: {id: 2, user: a, period: 1, intervals: [{from: 1, to: 2, memory: 1, vcores: 0}]}
    want: rejected
