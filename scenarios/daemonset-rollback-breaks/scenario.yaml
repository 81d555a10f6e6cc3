description: A DaemonSet that was repaired is rolled back to its broken first revision.
namespace: log-shipping
steps:
  - apply: manifests.yaml
  - wait:
      pods: shipper
      restarts: 1
  - kubectl: set env ds/shipper SYNC_MODE=batch
  - ready: ds/shipper
  - sleep: 3
  - kubectl: rollout undo ds/shipper
  - sleep: 8
  - wait:
      pods: shipper
      restarts: 2
investigate: ds/shipper
expect:
  status: concluded
  findings:
    - object: DaemonSet/shipper
      change:
        field: env[SYNC_MODE]
        from: batch
        to: stream
