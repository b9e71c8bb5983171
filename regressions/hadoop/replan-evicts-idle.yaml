# SimpleCapacityReplanner evicts by span, so it takes reservations that hold nothing of what is short.
# Reservation 2 is evicted for an overload at time 0, when it holds nothing.
version: 1
plan:
  capacity: {memory: 2, vcores: 2}
  step: 1
  policy: no-overcommit
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 2, vcores: 2}]}
    want: accepted
  - add: {id: 2, user: a, start: 0, intervals: [{from: 1, to: 2, memory: 1, vcores: 1}]}
    want: accepted
  - set_capacity: {memory: 1, vcores: 1}
  - replan: {at: 0, window: 2}
    want: {evicted: [1]}
