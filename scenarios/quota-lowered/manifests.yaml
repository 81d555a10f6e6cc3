apiVersion: apps/v1
kind: Deployment
metadata: { name: renderer }
spec:
  replicas: 2
  selector: { matchLabels: { app: renderer } }
  template:
    metadata: { labels: { app: renderer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: renderer
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
          resources: { requests: { memory: 32Mi } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: compute }
spec: { hard: { requests.memory: 256Mi } }
