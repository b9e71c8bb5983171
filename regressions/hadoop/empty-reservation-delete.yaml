# Rule responds: error (empty-reservation-delete).
# InMemoryPlan counts a reservation that holds no memory over an inverted interval, then drops the user's
# count too early, so that a later delete or update throws half-way.
# At step 4: error on delete: NullPointerException at decrementAllocation(InMemoryPlan.java:298) at
# removeReservation(InMemoryPlan.java:451) at deleteReservation(InMemoryPlan.java:468): Cannot invoke
# "org.apache.hadoop.yarn.server.resourcemanager.reservation.RLESparseResourceAllocation.removeInterval(org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationInterval, org.apache.hadoop.yarn.api.records.Resource)" because "resCount" is null
# Values that matter: step 1: intervals.1.memory.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - add: {id: 2, user: a, intervals: [{from: 0, to: 1, memory: 0, vcores: 0}]}
    want: accepted
  - delete: {id: 1}
    want: accepted
  - delete: {id: 2}
    want: accepted
