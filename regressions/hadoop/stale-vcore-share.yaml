# The fair policy computes shares of memory only, so a queue or app below one that is switched from drf to fair
# keeps its last share of vcores, whatever happens to the cluster. maxAMShare goes on using it.
# Queue a keeps a share of 8 vcores in a cluster that has 4.
version: 1
fair:
  queues: [{name: root, policy: drf}, {name: root.a}]
breaks:
  rule: children-within-parent
  kind: "shares exceed the parent's"
steps:
  - join: {node: 1, memory: 4GB, vcores: 4}
  - join: {node: 2, memory: 4GB, vcores: 4}
  - submit: {app: 1, queue: root.a}
  - monitor: {}
  - reconfigure: {fair: [{name: root, policy: fair}, {name: root.a}]}
  - leave: 2
  - monitor: {}
