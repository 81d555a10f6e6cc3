description: A claim asks for more than the only volume of its class holds.
namespace: scans
steps:
  - apply: manifests.yaml
  - wait: { event: FailedScheduling }
  - sleep: 20
investigate: namespace
expect:
  status: concluded
  findings:
    - object: PersistentVolumeClaim/pages
      cause: no-matching-volume
      mentions: [scans-a, 5Gi, 20Gi]
      affected: Deployment/ocr
