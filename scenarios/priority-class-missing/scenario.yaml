description: A rollout names a PriorityClass with a typing error.
namespace: treasury
steps:
  - apply: manifests.yaml
  - ready: deploy/payouts
  - patch: deploy/payouts
    with: { spec: { template: { spec: { priorityClassName: payout-high } } } }
  - wait: { event: FailedCreate.*PriorityClass }
  - sleep: 3
expect:
  status: concluded
  findings:
    - object: Deployment/payouts
      cause: priority-class-missing
      mentions: [payout-high, payouts-high]
      change: { field: priorityClassName, to: payout-high }
