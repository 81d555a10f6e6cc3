description: A rollout lowers the memory limit below what the app needs for its cache.
namespace: catalog
steps:
  - apply: manifests.yaml
  - wait: { pods: catalog, log: cache ready }
  - ready: deploy/catalog
  - kubectl: set resources deploy/catalog --limits=memory=32Mi
  - wait: { pods: catalog, restarts: 2, state: OOMKilled }
investigate: deploy/catalog
expect:
  status: concluded
  findings:
    - object: Deployment/catalog
      cause: oom-killed
      mentions: 32Mi
      change: { field: limits.memory, from: 128Mi, to: 32Mi }
