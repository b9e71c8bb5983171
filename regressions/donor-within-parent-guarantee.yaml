# A leaf above its guarantee need not give way while its parent is within its own: here the
# protected root.e holds the excess, so root.c waits, and starved-are-served must excuse that.
version: 1
capacity:
  max_offswitch: -1
  preemption: {}
  queues:
    - {name: root.a, capacity: 33}
    - {name: root.a.b, capacity: 52}
    - {name: root.c, capacity: 33}
    - {name: root.a.d, capacity: 48}
    - {name: root.e, capacity: 34, protected: true}
steps:
  - join: {node: 1, memory: 10240, vcores: 0}
  - submit: {app: 1, queue: root.e}
  - ask: {app: 1, count: 5, memory: 1024, vcores: 1}
  - submit: {app: 2, queue: root.c}
  - ask: {app: 2, count: 6, memory: 1024, vcores: 1}
  - heartbeat: 1
  - submit: {app: 3, queue: root.a.d}
  - ask: {app: 3, count: 3, memory: 1024, vcores: 1}
  - finish: {app: 2, count: 3}
