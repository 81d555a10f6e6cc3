apiVersion: apps/v1
kind: Deployment
metadata: { name: rollup }
spec:
  selector: { matchLabels: { app: rollup } }
  template:
    metadata: { labels: { app: rollup } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: rollup
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
          resources: { requests: { cpu: 10m } }
