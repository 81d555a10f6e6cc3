apiVersion: apps/v1
kind: Deployment
metadata: { name: resizer }
spec:
  selector:
    matchLabels: { app: resizer }
  template:
    metadata:
      labels: { app: resizer }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: resizer
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              set -e
              mkdir -p /var/cache/resizer
              exec sleep 86400
