# Rule app-limit: app that was idle passes max_apps.
# An app with no asks is Completing. A new ask makes it Running, and TryAllocate checks max_apps only for apps
# that are Accepted.
version: 1
quota:
  queues: [{name: root.a, max_apps: 1}]
breaks:
  rule: app-limit
  kind: "app that was idle passes max_apps"
steps:
  - set_node: {node: 1, size: {memory: 2GB}}
  - request: {ask: 1, app: 1, queue: root.a, size: {memory: 1GB}}
  - request: {ask: 2, app: 2, queue: root.a, size: {memory: 1GB}}
  - withdraw: 1
  - schedule: {}
  - request: {ask: 3, app: 1, queue: root.a, size: {memory: 1GB}}
  - schedule: {}
