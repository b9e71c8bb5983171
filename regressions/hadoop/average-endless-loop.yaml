# When a user has both one-off and periodic load, CapacityOverTimePolicy.validate can sample towards time
# 2^63−1, one window at a go, until the heap is full. It holds the plan's write lock meanwhile.
# Step 3, a request that holds nothing, is never answered.
version: 1
plan:
  capacity: {memory: 8, vcores: 8}
  step: 1
  max_period: 2
  policy: {name: capacity-over-time, window: 2, instantaneous: 100, average: 100}
steps:
  - add: {id: 1, user: a, intervals: [{from: 4, to: 9, memory: 1, vcores: 1}]}
    want: accepted
  - add: {id: 2, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 1}]}
    want: accepted
  - add: {id: 3, user: a, intervals: [{from: 4, to: 5, memory: 0, vcores: 0}]}
    want: accepted
