apiVersion: v1
kind: ServiceAccount
metadata: { name: exporter }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: exporter }
spec:
  selector: { matchLabels: { app: exporter } }
  template:
    metadata: { labels: { app: exporter } }
    spec:
      terminationGracePeriodSeconds: 1
      serviceAccountName: exporter
      containers:
        - name: exporter
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
