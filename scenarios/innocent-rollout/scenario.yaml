description: "The app crashes on an expired licence. A later rollout only adds a pod label, and must not be blamed: the
  old pods fail in the same way."
namespace: maps
steps:
  - apply: manifests.yaml
  - wait: { pods: tiles, restarts: 1 }
  - patch: deploy/tiles
    with: { spec: { template: { metadata: { labels: { team: geo } } } } }
  - wait: { pods: team=geo, restarts: 2 }
investigate: deploy/tiles
expect:
  status: concluded
  findings:
    - object: Deployment/tiles
      cause: app-crash
      mentions: licence has lapsed
      change: null
