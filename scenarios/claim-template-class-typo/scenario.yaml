description: A StatefulSet's claim template misspells its StorageClass.
namespace: tickstore
steps:
  - apply: manifests.yaml
  - wait: { event: ProvisioningFailed }
  - sleep: 10
investigate: sts/ticks
expect:
  status: concluded
  findings:
    - object: PersistentVolumeClaim/data-ticks-0
      cause: storage-class-missing
      mentions: [tick-sdd, tick-ssd]
      affected: StatefulSet/ticks
