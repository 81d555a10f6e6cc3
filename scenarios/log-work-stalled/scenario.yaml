description: A consumer stops at a lock, and only its heartbeat goes on.
namespace: parcels
steps:
  - apply: manifests.yaml
  - ready: deploy/labeller
  - wait: { pods: labeller, log: "heartbeat 110" }
investigate: deploy/labeller
expect:
  status: concluded
  findings:
    - object: Deployment/labeller
      cause: work-stalled
      mentions: ["label-sequence", "batch 80"]
      change: null
