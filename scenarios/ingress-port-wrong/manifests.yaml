apiVersion: apps/v1
kind: Deployment
metadata: { name: helpdesk }
spec:
  replicas: 1
  selector: { matchLabels: { app: helpdesk } }
  template:
    metadata: { labels: { app: helpdesk } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: helpdesk
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: v1
kind: Service
metadata: { name: helpdesk }
spec: { selector: { app: helpdesk }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: support }
spec:
  rules:
    - host: www.example.com
    - host: support.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: helpdesk, port: { number: 8080 } } } }
