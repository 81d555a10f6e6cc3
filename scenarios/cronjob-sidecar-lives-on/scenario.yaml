description: A CronJob's work ends but its proxy container runs on, so the Job never completes and Forbid skips later runs.
namespace: newsletters
steps:
  - apply: manifests.yaml
  - wait: { event: JobAlreadyActive }
  - sleep: 5
expect:
  status: concluded
  findings:
    - object: CronJob/digest
      cause: job-sidecar-running
      mentions: [sql-proxy, Forbid]
