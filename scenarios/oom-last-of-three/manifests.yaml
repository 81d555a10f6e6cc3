apiVersion: apps/v1
kind: Deployment
metadata: { name: renderer }
spec:
  selector: { matchLabels: { app: renderer } }
  template:
    metadata: { labels: { app: renderer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: gateway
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
        - name: metrics
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
        - name: rasterizer
          image: python:3.12-slim
          command:
            - python
            - -u
            - -c
            - |
              import time
              print("INFO warming cache")
              cache = b"x" * (90 << 20)
              print("INFO cache ready")
              time.sleep(86400)
          resources: { limits: { memory: 40Mi } }
