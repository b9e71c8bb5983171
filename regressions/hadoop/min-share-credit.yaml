# FSLeafQueue credits an app that wants more than its queue is owed with the difference, instead of what is owed.
# Queue b is owed 4 GB and its app wants 6 GB. The credit of 2 GB covers no container, so nothing is preempted.
version: 1
fair:
  assign_multiple: true
  dynamic_assign: false
  preemption: {}
  queues:
    - {name: root.a}
    - {name: root.b, min: {memory: 4GB, vcores: 2}, min_timeout: 0}
breaks:
  rule: starved-are-served
  kind: "app never given its queue's minimum"
  also: [preempts-on-time]
steps:
  - join: {node: 1, memory: 8GB, vcores: 8}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 8, memory: 1GB, vcores: 1}
  - monitor: {}
  - heartbeat: 1
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 2, memory: 3GB, vcores: 1}
  - monitor: {}
