apiVersion: apps/v1
kind: Deployment
metadata: { name: points }
spec:
  selector: { matchLabels: { app: points } }
  template:
    metadata: { labels: { app: points } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: points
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
          envFrom: [{ configMapRef: { name: points-settings } }]
