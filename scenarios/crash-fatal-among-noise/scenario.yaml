description: A StatefulSet logs one FATAL line among hundreds of routine ones, some of which contain the word "error", and exits.
namespace: search
steps:
  - apply: manifests.yaml
  - wait: { pods: indexer, restarts: 2 }
expect:
  status: concluded
  findings:
    - object: StatefulSet/indexer
      cause: app-crash
      mentions: checksum mismatch
      change: null
