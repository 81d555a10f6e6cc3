description: A claim that no pod uses yet waits for its first consumer.
namespace: drafts
steps:
  - apply: manifests.yaml
  - ready: deploy/editor
  - sleep: 30
investigate: namespace
expect:
  status: healthy
