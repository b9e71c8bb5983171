# Rule responds: error (agent-range-overrun).
# When a stage's range is shorter than its duration, rounded up to the step, the agent throws instead of
# refusing.
# At step 2: error on revise: IllegalArgumentException at
# getRangeOverlapping(RLESparseResourceAllocation.java:500) at
# getCumulativeLoadOverTime(InMemoryPlan.java:907) at initialize(IterativePlanner.java:222): toKey out of
# range
# Values that matter: step 1: intervals.1.memory; step 2: arrival, deadline, stages.1.{memory,duration,gang}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 3
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - revise: {id: 1, user: a, arrival: 1, deadline: 2, stages: [{memory: 1, vcores: 0, duration: 1}]}
    want: rejected
