description: The heap grows without a single error line.
namespace: thumbnails
steps:
  - apply: manifests.yaml
  - ready: deploy/resizer
  - wait: { pods: resizer, log: "uptime=1200s" }
investigate: deploy/resizer
expect:
  status: concluded
  findings:
    - object: Deployment/resizer
      cause: degrading-trend
      mentions: ["heap_mb climbed"]
      change: null
