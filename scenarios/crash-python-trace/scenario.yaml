description: A rollout sets a rate that the app cannot parse. It dies at start with a Python traceback.
namespace: pricing
steps:
  - apply: manifests.yaml
  - ready: deploy/quotes
  - wait: { pods: quotes, log: INFO ready }
  - kubectl: set env deploy/quotes VAT_RATE=0,21
  - wait: { pods: quotes, restarts: 2 }
investigate: deploy/quotes
expect:
  status: concluded
  findings:
    - object: Deployment/quotes
      cause: [app-crash, config-value-wrong]
      mentions: [ValueError, could not convert string to float]
      change: { field: VAT_RATE, from: "0.19", to: "0,21" }
