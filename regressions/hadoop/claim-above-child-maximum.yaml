# A parent claims demand that its child's maximum will not let it use, so a sibling is preempted for ever.
# Queue c loses a container that b cannot take, gets the room back, and loses it again.
version: 1
capacity:
  max_offswitch: -1
  preemption: {per_round: 50}
  queues:
    - {name: root.a, capacity: 100}
    - {name: root.a.b, capacity: 50, max: 50, user_limit_factor: 100}
    - {name: root.a.d, capacity: 50}
    - {name: root.c, capacity: 0, user_limit_factor: 100}
breaks:
  rule: preemption-stops
  kind: "preemption never stops"
steps:
  - join: {node: 1, memory: 6GB, vcores: 6}
  - submit: {app: 1, queue: root.a.b}
  - ask: {app: 1, count: 4, memory: 1GB, vcores: 1}
  - submit: {app: 2, queue: root.c}
  - ask: {app: 2, count: 3, memory: 1GB, vcores: 1}
  - heartbeat: 1
  - monitor: {}
