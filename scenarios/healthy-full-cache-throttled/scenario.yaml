description: An app fills its cache to 80% of its memory limit and stays there. Its background work is throttled, which harms nobody.
namespace: places
prometheus: true
steps:
  - apply: manifests.yaml
  - wait: { pods: geocoder, log: cache is warm }
  - sleep: 75
expect:
  status: healthy
