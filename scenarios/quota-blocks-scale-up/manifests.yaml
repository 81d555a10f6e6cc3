apiVersion: v1
kind: ResourceQuota
metadata: { name: team-budget }
spec: { hard: { pods: "2" } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: importer }
spec:
  selector: { matchLabels: { app: importer } }
  template:
    metadata: { labels: { app: importer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: importer
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
