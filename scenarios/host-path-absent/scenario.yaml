description: A pod mounts a directory that the node does not have.
namespace: geotiles
steps:
  - apply: manifests.yaml
  - wait: { event: FailedMount, times: 3 }
  - sleep: 10
investigate: deploy/tiler
expect:
  status: concluded
  findings:
    - object: Deployment/tiler
      cause: volume-mount-failed
      mentions: /srv/tiles-2024
