description: A memory quota is lowered below what runs. Nothing shows until a pod has to be replaced.
namespace: print-shop
steps:
  - apply: manifests.yaml
  - ready: deploy/renderer
  - sleep: 5
  - patch: resourcequota/compute
    with: { spec: { hard: { requests.memory: 48Mi } } }
  - sleep: 3
  - kubectl: delete pod -l app=renderer
  - wait: { event: FailedCreate.*exceeded quota }
  - sleep: 5
investigate: deploy/renderer
expect:
  status: concluded
  findings:
    - object: ResourceQuota/compute
      cause: quota-exceeded
      mentions: [48Mi, requests.memory, renderer]
      affected: Deployment/renderer
