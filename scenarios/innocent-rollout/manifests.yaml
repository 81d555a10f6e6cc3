apiVersion: apps/v1
kind: Deployment
metadata: { name: tiles }
spec:
  selector: { matchLabels: { app: tiles } }
  template:
    metadata: { labels: { app: tiles } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: tiles
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "checking licence"
              sleep 1
              echo "FATAL map data licence has lapsed"
              exit 1
              mkdir -p /tmp/www && echo ok > /tmp/www/healthz
              echo "listening on :8080"
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3 }
