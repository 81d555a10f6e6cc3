apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata: { labels: { app: nightly } }
        spec:
          terminationGracePeriodSeconds: 1
          restartPolicy: Never
          containers:
            - name: dump
              image: busybox:1.36
              command:
                - sh
                - -c
                - |
                  echo "dumping 14 tables"
                  echo "ERROR server version 16.2 is newer than dump tool version 14.9; aborting" >&2
                  exit 1
