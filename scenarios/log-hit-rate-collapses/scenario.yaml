description: A changed key prefix empties the cache, and the hit rate stays down.
namespace: profiles
steps:
  - apply: manifests.yaml
  - ready: deploy/avatars
  - wait: { pods: avatars, log: "keys=5070" }
investigate: deploy/avatars
expect:
  status: concluded
  findings:
    - object: Deployment/avatars
      cause: degrading-trend
      mentions: ["hit_rate fell", "key prefix changed"]
      change: null
