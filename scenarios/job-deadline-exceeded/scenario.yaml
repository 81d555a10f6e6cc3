description: A Job runs longer than its active deadline.
namespace: archive
steps:
  - apply: manifests.yaml
  - kubectl: wait job/compact --for=condition=Failed --timeout=240s
expect:
  status: concluded
  findings:
    - object: Job/compact
      cause: job-deadline-exceeded
      mentions: 15
      change: null
