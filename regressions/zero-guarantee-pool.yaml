# A queue without a guarantee keeps only what the others leave.
#
# Queues a and b each want their half, so c must give up everything. Hadoop deducts only the first
# accepted offer from the pool that c shares, and lets it keep 50 MB that b was also promised.
version: 1
capacity:
  preemption: {per_round: 100, termination: 100}
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 100, vcores: 100}, max: {memory: 100, vcores: 100}}
        - {name: root.a, guaranteed: {memory: 50, vcores: 50}, max: {memory: 100, vcores: 100}, pending: {memory: 50, vcores: 50}}
        - {name: root.b, guaranteed: {memory: 50, vcores: 50}, max: {memory: 100, vcores: 100}, pending: {memory: 50, vcores: 50}}
        - {name: root.c, max: {memory: 100, vcores: 100}, containers: [{app: 1, count: 10, memory: 10, vcores: 10}]}
    want: {warned: 10}
