# Rule only-what-was-asked: ask on a cordoned node.
# tryReservedAllocate places an ask on its reserved node without asking whether that is still schedulable.
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: only-what-was-asked
  kind: "ask on a cordoned node"
steps:
  - set_node: {node: 1, size: {memory: 1GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 2, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
  - set_node: {node: 1, size: {memory: 1GB}, cordoned: true}
  - exit: {}
  - schedule: {}
