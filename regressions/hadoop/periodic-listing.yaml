# Rule agrees-with-reference: wrong reservations listed (periodic-listing).
# InMemoryPlan.getReservations compares times modulo the period wrongly, so it misses periodic reservations
# or lists them at the wrong times.
# At step 2: list: want reservations [1] listed, got []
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
  - list: {from: 0, to: 0, user: a}
    want: {verdict: accepted, listed: [1]}
