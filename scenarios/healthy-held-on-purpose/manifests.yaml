apiVersion: apps/v1
kind: Deployment
metadata: { name: portal }
spec:
  replicas: 1
  selector: { matchLabels: { app: portal } }
  template:
    metadata: { labels: { app: portal } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: portal
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: v1
kind: Service
metadata: { name: portal }
spec: { selector: { app: portal }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: portal }
spec:
  rules:
    - host: www.example.com
    - host: portal.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: portal, port: { number: 80 } } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: portal }
spec: { minAvailable: 1, selector: { matchLabels: { app: portal } } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: pods }
spec: { hard: { pods: "1" } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: reindex }
spec:
  schedule: "* * * * *"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{ name: reindex, image: "busybox:1.36", command: ["true"] }]
