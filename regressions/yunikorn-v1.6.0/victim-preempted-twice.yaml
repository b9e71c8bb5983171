# Rule only-what-was-asked: preempt of an ask that is exiting.
# A victim that has not exited is chosen again for another ask (YUNIKORN-3003).
version: 1
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a}, {name: root.b, guaranteed: {memory: 2, vcores: 2}}]
breaks:
  rule: only-what-was-asked
  kind: "preempt of an ask that is exiting"
steps:
  - set_node: {node: 1, size: {memory: 3, vcores: 2}}
  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {memory: 1, vcores: 1}}
  - set_node: {node: 2, size: {memory: 1, vcores: 2}}
  - request: {ask: 3, count: 3, app: 2, queue: root.b, size: {memory: 1, vcores: 1}}
  - advance: 2s
  - schedule: {}
