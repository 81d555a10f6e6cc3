description: A pipeline rolls out an image whose tag placeholder was never filled in.
namespace: docs
steps:
  - apply: manifests.yaml
  - ready: deploy/site
  - kubectl: set image deploy/site site=busybox:${IMAGE_TAG}
  - wait: { pods: site, state: InvalidImageName }
investigate: deploy/site
expect:
  status: concluded
  findings:
    - object: Deployment/site
      cause: image-name-invalid
      mentions: ${IMAGE_TAG}
      change: { field: image, from: busybox:1.36, to: "busybox:${IMAGE_TAG}" }
