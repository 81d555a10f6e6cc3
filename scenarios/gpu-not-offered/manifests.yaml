apiVersion: batch/v1
kind: Job
metadata: { name: finetune }
spec:
  template:
    metadata: { labels: { app: finetune } }
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
        - name: finetune
          image: busybox:1.36
          command: [sh, -c, echo "training"; exec sleep 86400]
          resources: { limits: { nvidia.com/gpu: 1 } }
