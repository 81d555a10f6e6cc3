description: A rollout names an executable that the image does not hold, so the container never starts.
namespace: media
steps:
  - apply: manifests.yaml
  - ready: deploy/thumbs
  - patch: deploy/thumbs
    with:
      - op: replace
        path: /spec/template/spec/containers/0/command
        value: [/usr/local/bin/thumbd, --serve]
  - wait: { pods: thumbs, restarts: 2 }
investigate: deploy/thumbs
expect:
  status: concluded
  findings:
    - object: Deployment/thumbs
      cause: bad-command
      mentions: /usr/local/bin/thumbd
      change: { field: command }
