# Rule agrees-with-reference: accepted instead of invalid (stages-validated-late).
# An agent validates a stage only when it comes to place it, so a bad one may never be noticed.
# At step 1: reserve of reservation 1: want invalid (stage 2: a container of 2 MB/0 vcores is above the
# maximum allocation, 1 MB/0 vcores), got accepted
# Values that matter: max_allocation.memory; step 1: stages.1.{memory,duration,containers,gang},
# stages.2.gang.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
  max_allocation: {memory: 1, vcores: 0}
steps:
  - reserve:
      id: 1
      user: a
      arrival: 0
      deadline: 1
      interpreter: any
      stages: [{memory: 1, vcores: 0, duration: 1}, {memory: 2, vcores: 0, duration: 1}]
    want: invalid
