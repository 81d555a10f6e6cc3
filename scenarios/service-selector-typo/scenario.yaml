description: A Service selects a label value that its healthy pods do not carry.
namespace: wishlist
steps:
  - apply: manifests.yaml
  - ready: deploy/wishlist
  - sleep: 5
expect:
  status: concluded
  findings:
    - object: Service/wishlist
      cause: service-selector-mismatch
      mentions: wish-list
