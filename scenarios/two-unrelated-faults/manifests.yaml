apiVersion: apps/v1
kind: Deployment
metadata: { name: booking }
spec:
  selector: { matchLabels: { app: booking } }
  template:
    metadata: { labels: { app: booking } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: booking
          image: busybox:1.36
          command: [sh, -c, echo "FATAL fare table is empty"; exit 1]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: hotels }
spec:
  selector: { matchLabels: { app: hotels } }
  template:
    metadata: { labels: { app: hotels } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: hotels
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /tmp/www && echo ok > /tmp/www/healthz
              echo "listening on :8080"
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3 }
