description: A rollout lowers the CPU limit so far that the app cannot answer its readiness probe in time.
namespace: previews
prometheus: true
steps:
  - apply: manifests.yaml
  - ready: deploy/renderer
  - kubectl: set resources deploy/renderer --limits=cpu=60m
  - sleep: 75
investigate: deploy/renderer
expect:
  status: concluded
  findings:
    - object: Deployment/renderer
      cause: cpu-throttled
      mentions: 60m
      change: { field: limits.cpu, from: "1", to: 60m }
