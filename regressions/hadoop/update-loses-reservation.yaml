# Rule refusal-changes-nothing: a refusal changed the plan (update-loses-reservation).
# InMemoryPlan.updateReservation removes the old version, and on a refusal puts it back through the policy.
# If that refuses it too, the reservation is gone.
# At step 3: update of reservation 1 was refused, yet the load at time 0 went from 1 MB and 0 vcores to 0 MB
# and 0 vcores
# Values that matter: policy.window; step 1: intervals.1.{to,memory}; step 2: intervals.1.memory; step 3:
# intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 3, instantaneous: 100, average: 100}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - add: {id: 2, user: a, intervals: [{from: 1, to: 6, memory: 1, vcores: 0}]}
    want: accepted
  - update: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
