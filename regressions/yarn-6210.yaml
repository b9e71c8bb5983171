# A reservation must not keep a starved app from preempting (YARN-6210).
#
# App 1 fills the only node and wants one container more. Hadoop let any app reserve a full node,
# and skipped reserved nodes when it looked for victims, so app 2 starved for as long as app 1 ran.
# App 1 has its share and must not reserve; it loses two containers, and app 2 gets two.
version: 1
fair:
  assign_multiple: true
  dynamic_assign: false
  preemption: {}
  queues:
    - {name: root.a}
    - {name: root.b, fair_timeout: 0, threshold: 100}
steps:
  - join: {node: 1, memory: 8GB, vcores: 8}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 5, memory: 2GB, vcores: 1}
  - monitor: {}
  - heartbeat: 1
    want: {running: 4, reserved: 0}
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 2, memory: 2GB, vcores: 1}
  - monitor: {}
    want: {warned: 2, killed: 0}
  - advance: 15s
  - monitor: {}
    want: {warned: 0, killed: 2}
  - heartbeat: 1
    want: {running: 4, reserved: 0}
