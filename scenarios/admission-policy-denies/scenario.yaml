description: A rollout moves to an image tag that a ValidatingAdmissionPolicy forbids.
namespace: user-research
steps:
  - apply: manifests.yaml
  - ready: deploy/surveys
  - sleep: 3
  - kubectl: set image deploy/surveys surveys=busybox:stable
  - wait: { event: FailedCreate.*denied request }
  - sleep: 3
expect:
  status: concluded
  findings:
    - object: Deployment/surveys
      cause: admission-denied
      mentions: [pinned-images, must be pinned]
      change: { field: image, to: "busybox:stable" }
