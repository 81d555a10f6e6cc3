description: A worker fills its scratch volume past the size limit, is evicted and is replaced.
namespace: transcode
steps:
  - apply: manifests.yaml
  - wait: { pods: encoder, state: Evicted }
  - sleep: 5
investigate: deploy/encoder
expect:
  status: concluded
  findings:
    - object: Deployment/encoder
      cause: ephemeral-storage-exceeded
      mentions: 4Mi
