# Rule replan-ends-within-capacity: still over capacity (replan-ignores-periodic).
# SimpleCapacityReplanner looks only as far as the last one-off, and finds periodic reservations only in
# their first occurrence.
# At step 3: after replanning [0, 1) the plan still holds 1 MB and 0 vcores at time 0; its capacity is 0 MB
# and 0 vcores
# Values that matter: step 1: period, intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - set_capacity: {memory: 0, vcores: 0}
    want: accepted
  - replan: {at: 0, window: 1}
    want: {verdict: accepted, evicted: [1]}
