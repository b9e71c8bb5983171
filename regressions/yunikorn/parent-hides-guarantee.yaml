# Rule victims-keep-share: victim within its guarantee.
# GetRemainingGuaranteedResource takes the lesser of what a leaf and its parent have left. A leaf within its
# guarantee is therefore a victim when a sibling has taken their parent above its own.
version: 1
quota:
  preemption: {}
  queues:
    - {name: root.a, guaranteed: {memory: 1GB}}
    - {name: root.a.b, guaranteed: {memory: 1GB}}
    - {name: root.a.c}
    - {name: root.d, guaranteed: {memory: 1GB}}
breaks:
  rule: victims-keep-share
  kind: "victim within its guarantee"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, app: 1, queue: root.a.c, size: {memory: 1GB}}
  - advance: 1s
  - request: {ask: 2, app: 2, queue: root.a.b, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 3, app: 3, queue: root.d, size: {memory: 1GB}}
  - schedule: {}
