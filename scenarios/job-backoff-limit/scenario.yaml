description: Every attempt of a Job fails on the same input.
namespace: payroll
steps:
  - apply: manifests.yaml
  - kubectl: wait job/settle --for=condition=Failed --timeout=240s
investigate: job/settle
expect:
  status: concluded
  findings:
    - object: Job/settle
      cause: job-failed
      mentions: unknown currency code
      change: null
