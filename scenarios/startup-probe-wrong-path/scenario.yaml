description: A rollout adds a startup probe on a path that the app answers with 404.
namespace: reviews
steps:
  - apply: manifests.yaml
  - ready: deploy/reviews
  - patch: deploy/reviews
    with:
      - op: add
        path: /spec/template/spec/containers/0/startupProbe
        value: { httpGet: { path: /started, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 3 }
  - wait: { pods: reviews, restarts: 2 }
investigate: deploy/reviews
expect:
  status: concluded
  findings:
    - object: Deployment/reviews
      cause: startup-probe-failing
      mentions: [/started, 404]
      change: { field: startupProbe }
