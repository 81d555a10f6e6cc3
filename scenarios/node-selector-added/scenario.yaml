description: A rollout adds a node selector that no node matches.
namespace: sessions
steps:
  - apply: manifests.yaml
  - ready: deploy/cache
  - patch: deploy/cache
    with: [{ op: add, path: /spec/template/spec/nodeSelector, value: { disktype: nvme } }]
  - wait: { event: FailedScheduling }
  - sleep: 20
investigate: deploy/cache
expect:
  status: concluded
  findings:
    - object: Deployment/cache
      cause: node-selector-mismatch
      mentions: disktype
      change: { field: nodeSelector }
