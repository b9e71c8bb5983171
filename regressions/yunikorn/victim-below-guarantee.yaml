# Rule victims-keep-share: victim left below its guarantee.
# calculateVictimsByNode checks that what the queue could still lose is not negative, but
# GetPreemptableResource has dropped every negative amount (YUNIKORN-3492).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a, guaranteed: {memory: 1GB}}, {name: root.b, guaranteed: {memory: 2GB}}]
breaks:
  rule: victims-keep-share
  kind: "victim left below its guarantee"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 2GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
