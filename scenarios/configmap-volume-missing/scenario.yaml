description: A rollout mounts a ConfigMap under a misspelt name.
namespace: edge
steps:
  - apply: manifests.yaml
  - ready: deploy/router
  - patch: deploy/router
    with: [{ op: replace, path: /spec/template/spec/volumes/0/configMap/name, value: router-confg }]
  - wait: { event: FailedMount.*not found, times: 5 }
investigate: deploy/router
expect:
  status: concluded
  findings:
    - object: Deployment/router
      cause: configmap-missing
      mentions: [router-confg, router-config]
      change: { field: configMap.name, from: router-config, to: router-confg }
