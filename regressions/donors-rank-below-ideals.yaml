# Under the dominant calculator, root.b and root.c were each given more of one resource than they use. Both then ranked
# below their ideals, and root.a never got its guarantee.
version: 1
capacity: {calculator: dominant, max_offswitch: -1, preemption: {},
  queues: [{name: root.a, capacity: 89.5}, {name: root.b, capacity: 7.5, user_limit_factor: 100}, {name: root.c, capacity: 3, user_limit_factor: 100}]}
steps:
  - join: {node: 1, memory: 10240, vcores: 20}
  - submit: {app: 1, queue: root.b}
  - ask: {app: 1, count: 7, memory: 1024, vcores: 2}
  - submit: {app: 2, queue: root.c}
  - ask: {app: 2, count: 2, memory: 1024, vcores: 2}
  - heartbeat: 1
  - submit: {app: 3, queue: root.a}
  - ask: {app: 3, count: 2, memory: 1024, vcores: 2}
