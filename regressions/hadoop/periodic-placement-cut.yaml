# Rule placement-satisfies-definition: placed other than defined (periodic-placement-cut).
# PlanningAlgorithm drops the part of a periodic placement that lies past the period's boundary, and reports
# success.
# At step 1: reserve of reservation 1 was accepted as [1, 2) 1 MB/0 vcores every 2 ms, but its area is 1 MB
# × ms where the stages need 2
# Values that matter: max_period; step 1: arrival, deadline, period,
# stages.1.{memory,duration,containers,gang}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 2
  policy: {name: no-overcommit}
steps:
  - reserve:
      id: 1
      user: a
      arrival: 1
      deadline: 3
      period: 2
      stages: [{memory: 1, vcores: 0, duration: 1, containers: 2}]
    want: {verdict: accepted, intervals: [{from: 0, to: 2, memory: 1, vcores: 0}]}
