# Rule places-what-fits: refused although there is room (greedy-latest).
# The greedy agent, working back from the deadline, misreads what is free, so it misses room or overbooks.
# At step 2: reserve of reservation 2 was rejected (The request cannot be satisfied), but it fits as [1, 2) 1
# MB/0 vcores
# Values that matter: capacity.memory; step 1: intervals.1.{to,memory}; step 2: deadline,
# stages.1.{memory,duration,containers,gang}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
  agent: {name: greedy, latest: true, smoothness: 1}
breaks:
  rule: places-what-fits
  kind: "refused although there is room"
  also: [agrees-with-reference]
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - reserve: {id: 2, user: a, arrival: 0, deadline: 2, stages: [{memory: 1, vcores: 0, duration: 1}]}
    want: {verdict: accepted, intervals: [{from: 1, to: 2, memory: 1, vcores: 0}]}
