# A heartbeat must end (YARN-8513).
#
# Queue a may have half the cluster, 8 GB and 8 vcores, and uses 6 GB and 2. It asks for 4 GB and 1 more.
# Its headroom, 2 GB and 6 vcores, ranks above the request under the dominant calculator (6/16 against 4/16),
# but the request does not fit it. Hadoop's proposal compared, its commit demanded a fit, and the loop
# ignored the commit: it made the same proposal for ever, holding the scheduler's lock.
# The heartbeat must place nothing and return.
version: 1
capacity:
  calculator: dominant
  continue_looking: false
  max_assignments: -1
  queues:
    - {name: root.a, capacity: 50, max: 50}
    - {name: root.b, capacity: 50}
steps:
  - join: {node: 1, memory: 8GB, vcores: 8}
  - join: {node: 2, memory: 8GB, vcores: 8}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, priority: 1, count: 1, memory: 6GB, vcores: 2}
  - heartbeat: 1
    want: {running: 1, reserved: 0}
  - ask: {app: 1, priority: 2, count: 1, memory: 4GB, vcores: 1, rack_local: true}
  - heartbeat: 2
    want: {running: 1, reserved: 0}
