description: A CronJob's template is edited between a good run and a failing one.
namespace: warehouse-export
steps:
  - apply: manifests.yaml
  - kubectl: create job export-1 --from=cronjob/export
  - kubectl: wait job/export-1 --for=condition=Complete --timeout=240s
  - kubectl: set env cronjob/export FORMAT=parquet
  - kubectl: create job export-2 --from=cronjob/export
  - kubectl: wait job/export-2 --for=condition=Failed --timeout=240s
investigate: cronjob/export
expect:
  status: concluded
  findings:
    - object: CronJob/export
      change:
        field: env[FORMAT]
        from: csv
        to: parquet
