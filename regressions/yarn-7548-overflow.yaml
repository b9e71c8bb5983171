# A reservation tomorrow must not block one today (YARN-7548, the bug in the product).
#
# Hadoop's average check reads a user's load only until one window after the request. Here the first
# reservation is still running at that point, so its level runs on to the end marker at 2^63-1. The area
# under it wraps into a phantom average, and the second reservation is refused although the two never meet.
version: 1
plan:
  capacity: {memory: 2, vcores: 2}
  step: 1
  max_period: 1
  policy: {name: capacity-over-time, window: 1, instantaneous: 100, average: 100}
steps:
  - add: {id: 1, user: etl, intervals: [{from: 2, to: 3, memory: 2, vcores: 2}]}
    want: accepted
  - add: {id: 2, user: etl, intervals: [{from: 0, to: 1, memory: 1, vcores: 1}]}
    want: accepted
