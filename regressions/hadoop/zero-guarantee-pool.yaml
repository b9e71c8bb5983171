# Rule children-within-parent: ideals exceed the parent's (zero-guarantee-pool).
# The queues without a guarantee share a pool from which most of what the others accepted was never taken.
# At step 1: the ideals below root total 9 MB/0 vcores, but its own is 5 MB/1 vcores, and protection and
# rounding excuse only 3 MB/3 vcores
# Values that matter: step 1: queues.1.guaranteed.{memory,vcores}, queues.2.guaranteed.memory,
# queues.4.guaranteed.memory.
version: 1
capacity: {}
breaks:
  rule: children-within-parent
  kind: "ideals exceed the parent's"
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 5, vcores: 1}, max: {memory: 5, vcores: 1}}
        - name: root.a
          guaranteed: {memory: 1, vcores: 0}
          max: {memory: 1, vcores: 0}
          pending: {memory: 1, vcores: 0}
        - name: root.b
          max: {memory: 4, vcores: 0}
          containers: [{app: 1, count: 2, priority: 0, memory: 2, vcores: 1}]
        - name: root.c
          guaranteed: {memory: 4, vcores: 0}
          max: {memory: 4, vcores: 0}
          pending: {memory: 4, vcores: 0}
