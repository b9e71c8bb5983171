# A queue whose offer rounds to zero is taken to want no more, so its ideal stays below what it uses.
# Nothing is pending, yet Hadoop warns containers of queue a.
version: 1
capacity:
  preemption: {per_round: 100, termination: 100}
breaks:
  rule: no-demand-no-preemption
  kind: "preemption for nobody"
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 100, vcores: 100}, max: {memory: 100, vcores: 100}}
        - {name: root.a, guaranteed: {memory: 1, vcores: 1}, max: {memory: 100, vcores: 100}, containers: [{app: 1, count: 5, memory: 1, vcores: 1}]}
        - {name: root.b, guaranteed: {memory: 49, vcores: 49}, max: {memory: 100, vcores: 100}, containers: [{app: 2, count: 60, memory: 1, vcores: 1}]}
        - {name: root.c, guaranteed: {memory: 50, vcores: 50}, max: {memory: 100, vcores: 100}, containers: [{app: 3, count: 35, memory: 1, vcores: 1}]}
