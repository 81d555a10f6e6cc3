description: A rollout cannot place its extra pod, since each node may hold only one.
namespace: quotes
steps:
  - apply: manifests.yaml
  - ready: deploy/pricer
  - kubectl: rollout restart deploy/pricer
  - wait: { event: FailedScheduling }
  - sleep: 10
investigate: deploy/pricer
expect:
  status: concluded
  findings:
    - object: Deployment/pricer
      cause: pod-affinity-unsatisfiable
      mentions: [anti-affinity, maxUnavailable]
