description: A StatefulSet mounts a Secret that does not exist.
namespace: ledger
steps:
  - apply: manifests.yaml
  - wait: { event: FailedMount.*not found, times: 5 }
investigate: sts/ledger
expect:
  status: concluded
  findings:
    - object: StatefulSet/ledger
      cause: secret-missing
      mentions: ledger-tls
      change: null
