apiVersion: batch/v1
kind: CronJob
metadata: { name: digest }
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata: { labels: { app: digest } }
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 1
          containers:
            - { name: digest, image: "busybox:1.36", command: [echo, sent 40 digests] }
            - { name: sql-proxy, image: "busybox:1.36", command: [sleep, "86400"] }
