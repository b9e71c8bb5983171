# Queue maxima have vcores as well as memory (YARN-10033).
#
# Queue a holds all the vcores, and b has nothing. A's ideal is 32 MB and 62 vcores, so 4 containers go.
# A test of Hadoop's left vcores out of its maxima. No offer could then add any, a stayed at its
# guarantee of 50, and the test expected 5. Writing that fixture here, with vcores: 0 in a max, is refused.
version: 1
capacity:
  calculator: dominant
  preemption: {per_round: 100, termination: 100}
steps:
  - round:
      queues:
        - {name: root, guaranteed: {memory: 100, vcores: 100}, max: {memory: 100, vcores: 100}}
        - name: root.a
          guaranteed: {memory: 50, vcores: 50}
          max: {memory: 100, vcores: 100}
          pending: {memory: 70, vcores: 20}
          containers: [{app: 1, count: 10, memory: 1, vcores: 10}]
        - name: root.b
          guaranteed: {memory: 50, vcores: 50}
          max: {memory: 100, vcores: 100}
          pending: {memory: 10, vcores: 100}
    want: {warned: 4}
