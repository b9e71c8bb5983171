# Rule victims-keep-share: victim within its guarantee.
# GetRemainingGuaranteedResource takes root.a for a parent of root.ab, since one name starts with the other,
# and so ignores its guarantee (YUNIKORN-3500).
version: 1
quota:
  preemption: {}
  queues: [{name: root.a, guaranteed: {memory: 1GB}}, {name: root.ab, guaranteed: {memory: 1GB}}]
breaks:
  rule: victims-keep-share
  kind: "victim within its guarantee"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.ab, size: {memory: 1GB}}
  - schedule: {}
