apiVersion: apps/v1
kind: Deployment
metadata: { name: inspector }
spec:
  replicas: 1
  selector: { matchLabels: { app: inspector } }
  template:
    metadata: { labels: { app: inspector } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: inspector
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: v1
kind: Service
metadata: { name: inspector }
spec: { selector: { app: inspector }, ports: [{ name: http, port: 443, targetPort: 8080 }] }
