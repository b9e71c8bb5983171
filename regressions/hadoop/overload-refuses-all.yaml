# Rule agrees-with-reference: rejected although it fits (overload-refuses-all).
# Where a lowered capacity leaves the plan overcommitted, every request whose span touches the overload is
# refused, even one that holds nothing there or would end it.
# At step 3: add of reservation 2: want accepted, got rejected (RLESparseResourceAllocation: merge failed as
# the resulting RLESparseResourceAllocation would be negative, when testing: (1=<memory:2, vCores:0>) >
# (0=<memory:1, vCores:0>), as (1=<memory:2, vCores:0>) > (0=<memory:1, vCores:0>))
# Values that matter: step 1: intervals.1.{from,memory}; step 2: memory; step 3: intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 2, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 1, to: 2, memory: 2, vcores: 0}]}
    want: accepted
  - set_capacity: {memory: 1, vcores: 0}
    want: accepted
  - add: {id: 2, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
