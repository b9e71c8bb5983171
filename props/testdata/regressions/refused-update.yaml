# A refused update keeps the old version.
version: 1
plan:
  capacity: {memory: 1, vcores: 1}
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 1}]}
    want: accepted
  - update: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 2, vcores: 2}]}
    want: rejected
  - load: {at: 0}
    want: {memory: 1, vcores: 1}
