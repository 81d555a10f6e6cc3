apiVersion: batch/v1
kind: CronJob
metadata:
  name: export
spec:
  schedule: 0 3 1 1 *
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels:
            app: export
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: export
              image: busybox:1.36
              command:
                - sh
                - -c
                - |
                  if [ "$FORMAT" != csv ]; then echo "ERROR unknown FORMAT $FORMAT"; exit 1; fi
              env:
                - name: FORMAT
                  value: csv
          restartPolicy: Never
