# Rule replan-ends-within-capacity: still over capacity (replan-samples-steps).
# SimpleCapacityReplanner looks at one instant in each step, so it misses an overload between two of them.
# At step 3: after replanning [0, 2) the plan still holds 1 MB and 0 vcores at time 1; its capacity is 0 MB
# and 0 vcores
# Values that matter: step 1: intervals.1.{from,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 2
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 1, to: 2, memory: 1, vcores: 0}]}
    want: accepted
  - set_capacity: {memory: 0, vcores: 0}
    want: accepted
  - replan: {at: 0, window: 2}
    want: {verdict: accepted, evicted: [1]}
