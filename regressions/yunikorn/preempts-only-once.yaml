# Rule starved-are-served: ask that has had victims is never served.
# The node shrinks, so one victim is not enough. CheckPreconditions refuses a second try to an ask that has
# had victims, and nothing clears that mark.
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 1GB}}]
breaks:
  rule: starved-are-served
  kind: "ask that has had victims is never served"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.b, size: {memory: 1GB}}
  - schedule: {}
  - set_node: {node: 1, size: {memory: 1GB}}
