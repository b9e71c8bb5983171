# While nothing is pending, nothing is preempted.
#
# The cluster is full and content. Queue a's part of what is left to share rounds to zero, which Hadoop 3.3.6
# takes to mean that it wants no more: its ideal stays at 1 MB, and it loses 4 containers to nobody.
version: 1
capacity:
  preemption: {per_round: 100, termination: 100}
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 100, vcores: 100}, max: {memory: 100, vcores: 100}}
        - {name: root.a, guaranteed: {memory: 1, vcores: 1}, max: {memory: 100, vcores: 100}, containers: [{app: 1, count: 5, memory: 1, vcores: 1}]}
        - {name: root.b, guaranteed: {memory: 49, vcores: 49}, max: {memory: 100, vcores: 100}, containers: [{app: 2, count: 60, memory: 1, vcores: 1}]}
        - {name: root.c, guaranteed: {memory: 50, vcores: 50}, max: {memory: 100, vcores: 100}, containers: [{app: 3, count: 35, memory: 1, vcores: 1}]}
    want: {warned: 0}
