description: The latest run of a CronJob fails. The CronJob is the thing to fix, not its Job.
namespace: backups
steps:
  - apply: manifests.yaml
  - kubectl: create job nightly-manual --from=cronjob/nightly
  - kubectl: wait job/nightly-manual --for=condition=Failed --timeout=240s
expect:
  status: concluded
  findings:
    - object: CronJob/nightly
      cause: job-failed
      mentions: newer than dump tool
      change: null
