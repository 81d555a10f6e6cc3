apiVersion: apps/v1
kind: Deployment
metadata: { name: wiki }
spec:
  replicas: 1
  selector: { matchLabels: { app: wiki } }
  template:
    metadata: { labels: { app: wiki } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: wiki
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: v1
kind: Service
metadata: { name: wiki }
spec: { selector: { app: wiki }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: docs }
spec:
  rules:
    - host: www.example.com
    - host: docs.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: wiki, port: { number: 80 } } } }
