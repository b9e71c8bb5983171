# Rule node-capacity: node overcommitted.
# An ask that has reserved one node and is placed on another is reported to be on the reserved one
# (YUNIKORN-2978).
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: node-capacity
  kind: "node overcommitted"
  also: [books-balance]
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
  - set_node: {node: 2, size: {memory: 1GB}}
  - schedule: {}
