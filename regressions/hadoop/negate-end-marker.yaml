# Rule responds: error (negate-end-marker).
# RLESparseResourceAllocation.negate throws on the null that ends a range. It is reached when a reservation
# is subtracted from an empty load, as when a revised definition's range holds no whole step.
# At step 2: error on revise: NullPointerException at negate(RLESparseResourceAllocation.java:407) at
# merge(RLESparseResourceAllocation.java:325) at merge(RLESparseResourceAllocation.java:312): Cannot invoke
# "org.apache.hadoop.yarn.api.records.Resource.getResourceInformation(int)" because "rhs" is null
# Values that matter: step 1: period, intervals.1.{to,memory}; step 2: deadline,
# stages.1.{memory,duration,containers,gang}, stages.2.{memory,gang}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 3
  max_period: 2
  policy: {name: no-overcommit}
  agent: {name: aligned, latest: true, smoothness: 1}
breaks:
  rule: responds
  kind: error
steps:
  - add: {id: 1, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - revise:
      id: 1
      user: a
      arrival: 2
      deadline: 5
      interpreter: order
      stages: [{memory: 1, vcores: 0, duration: 1}, {memory: 1, vcores: 0, duration: 1, containers: 2}]
    want: rejected
