description: Latency goes from milliseconds to seconds once an index is dropped.
namespace: histories
steps:
  - apply: manifests.yaml
  - ready: deploy/timeline
  - wait: { pods: timeline, log: "2.49s" }
investigate: deploy/timeline
expect:
  status: concluded
  findings:
    - object: Deployment/timeline
      cause: degrading-trend
      mentions: ["latency", "drop index events_by_user"]
      change: null
