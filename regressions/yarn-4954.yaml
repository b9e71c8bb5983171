# Four containers that must overlap need room for all four (YARN-4954).
#
# Hadoop's test asks for four containers of 1 GB, each for 60 s within 63 s. Its two nodes offer 4 GB each
# and the queue gets 80%, so the plan has 3,276 MB once one has registered and 6,553 MB with both. The test
# waited only for some capacity, and failed whenever it got ahead of the second node. The refusals are right.
version: 1
plan:
  capacity: {memory: 3276, vcores: 6}
  policy: {name: capacity-over-time, window: 24h, instantaneous: 100, average: 100}
steps:
  - reserve: {id: 1, user: test, arrival: 0, deadline: 63s, stages: [{memory: 1GB, vcores: 1, duration: 60s, containers: 4}]}
    want: rejected
  - set_capacity: {memory: 4095, vcores: 6}
  - reserve: {id: 1, user: test, arrival: 0, deadline: 63s, stages: [{memory: 1GB, vcores: 1, duration: 60s, containers: 4}]}
    want: rejected
  - set_capacity: {memory: 4096, vcores: 6}
  - reserve: {id: 1, user: test, arrival: 0, deadline: 63s, stages: [{memory: 1GB, vcores: 1, duration: 60s, containers: 4}]}
    want: {verdict: accepted, intervals: [{from: 0, to: 60s, memory: 4GB, vcores: 4}]}
  - delete: {id: 1}
  - set_capacity: {memory: 6553, vcores: 12}
  - reserve: {id: 2, user: test, arrival: 0, deadline: 63s, stages: [{memory: 1GB, vcores: 1, duration: 60s, containers: 4}]}
    want: accepted
