description: A rollout points the scrape annotation at a port on which the healthy app does not listen.
namespace: bookkeeping
prometheus: true
steps:
  - apply: manifests.yaml
  - ready: deploy/ledger
  - patch: deploy/ledger
    with: { spec: { template: { metadata: { annotations: { prometheus.io/port: "9102" } } } } }
  - ready: deploy/ledger
  - sleep: 65
expect:
  status: concluded
  findings:
    - object: Deployment/ledger
      cause: scrape-misconfigured
      mentions: ["9102", "8080", connection refused]
      change: { field: prometheus.io/port, from: "8080", to: "9102" }
