# Rule victims-keep-share: victim left below its guarantee (balance-takes-twice).
# With balancing on, the second selection is not told of a victim of the first that was at least as large as
# the target, so it takes another.
# At step 1: root.a keeps 12 MB, which is more than a container (4 MB) below its guarantee of 17 MB
# Values that matter: preemption.per_round; step 1: queues.1.guaranteed.{memory,vcores},
# queues.2.guaranteed.memory, queues.2.containers.1.{count,memory}.
version: 1
capacity:
  continue_looking: false
  preemption: {per_round: 100, balance: true}
breaks:
  rule: victims-keep-share
  kind: "victim left below its guarantee"
  also: [preempts-only-what-is-owed]
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 17, vcores: 1}, max: {memory: 17, vcores: 1}}
        - name: root.a
          guaranteed: {memory: 17, vcores: 0}
          max: {memory: 17, vcores: 0}
          containers: [{app: 1, count: 5, priority: 0, memory: 4, vcores: 1}]
