description: An autoscaler still names its Deployment by an old name.
namespace: video-lab
steps:
  - apply: manifests.yaml
  - ready: deploy/transcoder
  - wait: { event: FailedGetScale }
expect:
  status: concluded
  findings:
    - object: HorizontalPodAutoscaler/transcoder
      cause: hpa-target-missing
      mentions: Deployment transcoder
