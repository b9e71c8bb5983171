# A queue below its minimum gets what it is owed.
#
# Queue b is owed 4 GB, and its app wants 6 GB in containers of 3 GB. Hadoop credits the app with the
# difference, 2 GB, which covers no container, so nothing is ever preempted for it.
version: 1
fair:
  assign_multiple: true
  dynamic_assign: false
  preemption: {}
  queues:
    - {name: root.a}
    - {name: root.b, min: {memory: 4GB, vcores: 2}, min_timeout: 0}
steps:
  - join: {node: 1, memory: 8GB, vcores: 8}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 8, memory: 1GB, vcores: 1}
  - heartbeat: 1
    want: {running: 8}
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 2, memory: 3GB, vcores: 1}
  - monitor: {}
    want: {warned: 3}
