# Preemption may go on for ever where an ideal is half a container, and the rule preemption-stops excuses that.
# It must also see demand that shows only once an AM runs.
version: 1
capacity: {preemption: {per_round: 100},
  queues: [{name: root.a, capacity: 25}, {name: root.b, capacity: 25}, {name: root.b.c, capacity: 100, user_limit_factor: 100}, {name: root.d, capacity: 50}]}
steps:
  - join: {node: 1, memory: 4096, vcores: 0}
  - submit: {app: 1, queue: root.a, am: {memory: 1024, vcores: 1}}
  - ask: {app: 1, count: 1, memory: 1024, vcores: 1}
  - submit: {app: 2, queue: root.b.c, am: {memory: 1024, vcores: 1}}
  - ask: {app: 2, count: 1, memory: 1024, vcores: 1}
  - submit: {app: 3, queue: root.d}
  - ask: {app: 3, count: 1, memory: 1024, vcores: 1}
