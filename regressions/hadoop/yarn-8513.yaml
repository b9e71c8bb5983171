# Rule no-repeated-proposal: rejected proposal repeated (yarn-8513).
# A proposal is checked by comparing and its commit by fitting, so a heartbeat repeats one that is always
# rejected.
# At step 5: node 1 was proposed 2048 MB/1 vcores for app 1 at priority 1, and the commit rejected it; with
# nothing changed it was proposed again (root.a holds 2048 MB/1 vcores of at most 3072 MB/3 vcores)
# Values that matter: step 3: memory, vcores.
version: 1
capacity:
  calculator: dominant
  continue_looking: false
  queues: [{name: root.a, capacity: 100}]
steps:
  - join: {node: 1, memory: 3072, vcores: 3}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 2, memory: 2048, vcores: 1, rack_local: true}
  - heartbeat: 1
    want: {running: 1, reserved: 0}
  - heartbeat: 1
    want: {running: 1, reserved: 0}
