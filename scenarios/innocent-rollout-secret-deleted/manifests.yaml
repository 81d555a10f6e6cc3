apiVersion: apps/v1
kind: Deployment
metadata: { name: pusher }
spec:
  selector: { matchLabels: { app: pusher } }
  template:
    metadata: { labels: { app: pusher } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: pusher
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
          env: [{ name: LOG_LEVEL, value: info }]
          envFrom: [{ secretRef: { name: push-gateway } }]
