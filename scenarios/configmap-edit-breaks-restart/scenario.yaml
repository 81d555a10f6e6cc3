description: An edit puts a misspelt directive into a mounted nginx.conf. It shows only at the next rollout restart.
namespace: edge-proxy
steps:
  - apply: manifests.yaml
  - ready: deploy/edge
  - patch: cm/edge-conf
    with:
      data:
        nginx.conf: |
          events {}
          http {
          server {
            listen 8080;
            keepalive_timout 30;
            location / { return 200 "ok"; }
          }
          }
  - sleep: 5
  - kubectl: rollout restart deploy/edge
  - wait:
      pods: edge
      restarts: 2
investigate: deploy/edge
expect:
  status: concluded
  findings:
    - object: ConfigMap/edge-conf
      cause: configmap-content-wrong
      mentions:
        - nginx.conf
        - keepalive_timout 30
      affected: Deployment/edge
      change:
        field: data.nginx.conf
