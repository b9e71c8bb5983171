# Rule preemption-makes-room: victims leave no room under the maximum.
# TryPreemption never checks that its victims free the headroom that the ask lacks. Ask 1, which holds the
# GPU, is too urgent to be one.
version: 1
quota:
  preemption: {}
  queues:
    - {name: root.a, max: {gpu: 1}}
    - {name: root.a.b}
    - {name: root.a.c, guaranteed: {vcores: 1, gpu: 1}}
breaks:
  rule: preemption-makes-room
  kind: "victims leave no room under the maximum"
steps:
  - set_node: {node: 1, size: {vcores: 1, gpu: 2}}
  - request: {ask: 1, app: 1, queue: root.a.b, size: {gpu: 1}, priority: 1}
  - request: {ask: 2, app: 1, queue: root.a.b, size: {vcores: 1}}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.a.c, size: {vcores: 1, gpu: 1}}
  - schedule: {}
