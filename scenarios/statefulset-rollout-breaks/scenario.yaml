description: A StatefulSet rollout sets a mode that the app rejects.
namespace: general-ledger
steps:
  - apply: manifests.yaml
  - ready: sts/ledger
  - kubectl: set env sts/ledger SYNC_MODE=stream
  - wait:
      pods: ledger
      restarts: 2
investigate: sts/ledger
expect:
  status: concluded
  findings:
    - object: StatefulSet/ledger
      change:
        field: env[SYNC_MODE]
        from: batch
        to: stream
