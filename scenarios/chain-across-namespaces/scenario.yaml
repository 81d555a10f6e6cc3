description: A frontend calls an API that is unready because its store, in another namespace, lacks a Secret.
namespace: [clinic, clinic-data]
steps:
  - { apply: data.yaml, in: clinic-data }
  - { apply: manifests.yaml }
  - wait: { pods: portal, log: refused, times: 8 }
  - wait: { event: Readiness probe failed, times: 5 }
investigate: deploy/portal
expect:
  status: concluded
  findings:
    - object: clinic-data/Deployment/store
      cause: secret-missing
      mentions: store-keys
      affected: [clinic/Deployment/portal, clinic/Deployment/visits]
