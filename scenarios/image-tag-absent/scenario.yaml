description: A rollout names a tag that the registry does not have. A stand-in registry answers 404.
namespace: checkout
steps:
  - apply: registry.yaml
  - wait: { pods: registry, log: listening }
  - apply: manifests.yaml
  - ready: deploy/cart
  - kubectl: set image deploy/cart cart=127.0.0.1:5801/store/cart:1.8.3
  - wait: { pods: cart, state: ImagePullBackOff }
investigate: deploy/cart
expect:
  status: concluded
  findings:
    - object: Deployment/cart
      cause: image-not-found
      mentions: store/cart:1.8.3
      change: { field: image, from: busybox:1.36, to: 127.0.0.1:5801/store/cart:1.8.3 }
