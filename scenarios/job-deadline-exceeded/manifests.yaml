apiVersion: batch/v1
kind: Job
metadata: { name: compact }
spec:
  activeDeadlineSeconds: 15
  template:
    metadata: { labels: { app: compact } }
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
        - name: compact
          image: busybox:1.36
          command: [sh, -c, echo "compacting 420 partitions"; exec sleep 86400]
