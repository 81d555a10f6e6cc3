description: A rollout changes the liveness path of api to one that the app does not serve. The kubelet keeps killing
  it, and web, which needs it, turns unready.
namespace: shop
steps:
  - apply: manifests.yaml
  - ready: [deploy/api, deploy/web]
  - sleep: 5
  - patch: deploy/api
    with:
      - { op: replace, path: /spec/template/spec/containers/0/livenessProbe/httpGet/path, value: /health }
  - wait: { pods: api, restarts: 4 }
  - alert: KubePodCrashLooping
  - wait: { pods: api, state: CrashLoopBackOff }
  - kubectl: wait pod -l app=web --for=condition=Ready=false
investigate: alert
expect:
  status: concluded
  findings:
    - object: Deployment/api
      cause: liveness-probe-failing
      mentions: [/health, 404]
      affected: [Service/api]
      change: { field: livenessProbe.httpGet.path, from: /healthz, to: /health }
