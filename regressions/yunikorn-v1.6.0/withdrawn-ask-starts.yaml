# Rule only-what-was-asked: start of an ask that is not there.
# sortedRequests.remove misses an ask among others of the same priority and creation time, so it is started
# after it was withdrawn (YUNIKORN-3084).
version: 1
quota:
  queues: [{name: root.a}]
breaks:
  rule: only-what-was-asked
  kind: "start of an ask that is not there"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, count: 3, app: 1, queue: root.a, size: {memory: 1GB}}
  - withdraw: 2
  - schedule: {}
