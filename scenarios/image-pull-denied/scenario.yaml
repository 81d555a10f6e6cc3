description: A new Deployment pulls from a private registry without credentials. A stand-in registry answers 401.
namespace: partners
steps:
  - apply: registry.yaml
  - wait: { pods: registry, log: listening }
  - apply: manifests.yaml
  - wait: { pods: feed, state: ImagePullBackOff }
investigate: deploy/feed
expect:
  status: concluded
  findings:
    - object: Deployment/feed
      cause: image-pull-denied
      mentions: private/feed:3.1.0
      change: null
