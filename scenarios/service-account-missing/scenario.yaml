description: A rollout names a ServiceAccount that does not exist.
namespace: outbound
steps:
  - apply: manifests.yaml
  - ready: deploy/exporter
  - kubectl: set serviceaccount deploy/exporter exporter-s3
  - wait: { event: FailedCreate.*exporter-s3 }
  - sleep: 5
investigate: deploy/exporter
expect:
  status: concluded
  findings:
    - object: Deployment/exporter
      cause: service-account-missing
      mentions: exporter-s3
      change: { field: serviceAccount, from: exporter, to: exporter-s3 }
