# Where a leaf has no share of vcores, am_share is a part of what is free. Victims were taken only to make more free,
# other nodes handed that room out again, and the AM never started.
version: 1
fair:
  dynamic_assign: false
  preemption: {utilization: 0}
  queues: [{name: root.a, am_share: 10, fair_timeout: 0}]
steps:
  - join: {node: 1, memory: 8192, vcores: 8}
  - join: {node: 2, memory: 4096, vcores: 3}
  - join: {node: 3, memory: 8192, vcores: 7}
  - submit: {app: 1, queue: root.a, am: {memory: 1024, vcores: 1}}
  - ask: {app: 1, count: 10, memory: 1024, vcores: 1}
  - heartbeat: 1
  - heartbeat: 2
  - heartbeat: 3
  - heartbeat: 1
  - heartbeat: 2
  - heartbeat: 3
  - heartbeat: 1
  - heartbeat: 2
  - heartbeat: 3
  - heartbeat: 1
  - heartbeat: 3
  - ask: {app: 1, count: 4, memory: 1024, vcores: 1}
  - submit: {app: 2, queue: root.a, am: {memory: 1024, vcores: 1}}
  - submit: {app: 3, queue: root.a, am: {memory: 1024, vcores: 1}}
