description: A rollout drops an environment variable that the app requires.
namespace: orders
steps:
  - apply: manifests.yaml
  - ready: deploy/orders
  - kubectl: set env deploy/orders QUEUE_NAME-
  - wait: { pods: orders, restarts: 2 }
investigate: deploy/orders
expect:
  status: concluded
  findings:
    - object: Deployment/orders
      cause: config-value-wrong
      mentions: QUEUE_NAME
      change: { field: QUEUE_NAME, to: null }
