# Rule agrees-with-reference: rejected instead of invalid (compares-not-fits).
# Hadoop compares two resources with the calculator where it needs one to fit in the other, so an excess of
# one resource hides behind a shortage of the other.
# At step 1: reserve of reservation 1: want invalid (stage 1: a gang of 1 × 1 MB/0 vcores is above the
# capacity, 0 MB/1 vcores), got rejected (Resources at time 0 would be overcommitted by accepting
# reservation: reservation_0_0001, as (0=<memory:1, vCores:0>) > (0=<memory:0, vCores:1>))
# Values that matter: step 1: stages.1.{duration,gang}.
version: 1
plan:
  capacity: {memory: 0, vcores: 1}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
  calculator: dominant
steps:
  - reserve: {id: 1, user: a, arrival: 0, deadline: 1, stages: [{memory: 1, vcores: 0, duration: 1}]}
    want: invalid
