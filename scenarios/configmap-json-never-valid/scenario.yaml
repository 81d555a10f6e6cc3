description: A mounted JSON file lacks a comma from the start. The stack trace names no file.
namespace: search-weights
steps:
  - apply: manifests.yaml
  - wait:
      pods: ranker
      restarts: 2
investigate: deploy/ranker
expect:
  status: concluded
  findings:
    - object: ConfigMap/ranker
      cause: configmap-content-wrong
      mentions:
        - weights.json
        - '"price"'
      affected: Deployment/ranker
      change: null
