description: A rollout points the readiness probe at a port on which nothing listens. The investigation starts from the Service.
namespace: profile
steps:
  - apply: manifests.yaml
  - ready: deploy/profile
  - patch: deploy/profile
    with: [{ op: replace, path: /spec/template/spec/containers/0/readinessProbe/httpGet/port, value: 8081 }]
  - wait: { event: Readiness probe failed.*:8081, times: 15 }
investigate: svc/profile
expect:
  status: concluded
  findings:
    - object: Deployment/profile
      cause: readiness-probe-failing
      mentions: 8081
      affected: [Service/profile]
      change: { field: readinessProbe.httpGet.port, from: 8080, to: 8081 }
