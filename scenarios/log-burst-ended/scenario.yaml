description: Writes fail for a while after a failover, and then work again.
namespace: bookings
steps:
  - apply: manifests.yaml
  - ready: deploy/reserver
  - wait: { pods: reserver, log: ":500" }
investigate: deploy/reserver
expect:
  status: concluded
  findings:
    - object: Deployment/reserver
      cause: error-burst
      mentions: ["failover", "line 202", "line 261"]
      change: null
