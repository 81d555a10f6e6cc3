description: A Deployment is scaled past the pod quota of its namespace.
namespace: imports
steps:
  - apply: manifests.yaml
  - ready: deploy/importer
  - kubectl: scale deploy/importer --replicas=4
  - wait: { event: FailedCreate.*exceeded quota }
  - sleep: 10
investigate: deploy/importer
expect:
  status: concluded
  findings:
    - object: [ResourceQuota/team-budget, Deployment/importer]
      cause: quota-exceeded
      mentions: team-budget
