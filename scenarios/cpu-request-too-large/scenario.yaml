description: A rollout asks for 500 cores where 500m was meant.
namespace: analytics
steps:
  - apply: manifests.yaml
  - ready: deploy/rollup
  - kubectl: set resources deploy/rollup --requests=cpu=500
  - wait: { event: FailedScheduling }
  - sleep: 20
investigate: deploy/rollup
expect:
  status: concluded
  findings:
    - object: Deployment/rollup
      cause: insufficient-resources
      mentions: cpu
      change: { field: requests.cpu, from: 10m, to: 500 }
