# Rule agrees-with-reference: accepted over the instantaneous quota (vector-min).
# Availability is the smaller of two whole vectors, chosen by the calculator, so a shortage of the other
# resource goes unseen.
# At step 1: add of reservation 1: want rejected (user a would hold 1 vcores over [0, 1), which is 1 vcores
# more than the limit, 0% of 1 vcores), got accepted
# Values that matter: step 1: intervals.1.vcores.
version: 1
plan:
  capacity: {memory: 0, vcores: 1}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 1, instantaneous: 0, average: 100}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 0, vcores: 1}]}
    want: rejected
