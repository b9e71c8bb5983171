# Rule no-demand-no-preemption: preemption for nobody (ideal-whole-vector).
# Under the dominant calculator a queue accepts the smaller of two whole vectors, so it takes a resource
# that it does not want, and a sibling that uses it is preempted.
# At step 1: root.a loses 1 MB/1 vcores of its 8 MB/8 vcores, though nothing is pending and no queue is above
# its maximum
# Values that matter: step 1: queues.1.guaranteed.{memory,vcores},
# queues.2.containers.1.{count,memory,vcores}, queues.3.containers.1.{count,memory,vcores}.
version: 1
capacity:
  calculator: dominant
breaks:
  rule: no-demand-no-preemption
  kind: "preemption for nobody"
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 24, vcores: 12}, max: {memory: 24, vcores: 12}}
        - name: root.a
          max: {memory: 8, vcores: 8}
          containers: [{app: 1, count: 8, priority: 0, memory: 1, vcores: 1}]
        - name: root.b
          max: {memory: 16, vcores: 5}
          containers: [{app: 2, count: 4, priority: 0, memory: 4, vcores: 1}]
