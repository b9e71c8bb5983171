# A claim starts a container on a node that the same request has reserved. The reservation that remains is not a new one,
# so it does not count against reservable_nodes, which the lost node has lowered.
version: 1
fair:
  reservable_nodes: 50
  preemption: {wait: 0}
  queues: [{name: root.a, weight: 0, fair_timeout: 0}, {name: root.b, fair_timeout: 0}]
steps:
  - join: {node: 1, memory: 2048, vcores: 1}
  - join: {node: 2, memory: 2048, vcores: 1}
  - join: {node: 3, memory: 0, vcores: 0}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 2, memory: 1024, vcores: 1}
  - heartbeat: 1
  - heartbeat: 2
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 2, memory: 2048, vcores: 1}
  - monitor: {}
  - heartbeat: 1
  - heartbeat: 2
  - leave: 3
  - monitor: {}
  - heartbeat: 1
