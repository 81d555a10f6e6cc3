apiVersion: batch/v1
kind: Job
metadata: { name: settle }
spec:
  backoffLimit: 1
  template:
    metadata: { labels: { app: settle } }
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
        - name: settle
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "reading batch 2291"
              echo "ERROR row 118: unknown currency code XBT" >&2
              exit 3
