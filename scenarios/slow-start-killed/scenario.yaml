description: The app needs a minute to load before it listens. Its liveness probe allows it about ten seconds.
namespace: ranking
steps:
  - apply: manifests.yaml
  - wait: { pods: ranker, restarts: 3 }
investigate: deploy/ranker
expect:
  status: concluded
  findings:
    - object: Deployment/ranker
      cause: slow-start-killed
      mentions: loading model shard
      change: null
