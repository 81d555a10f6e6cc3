apiVersion: v1
kind: ConfigMap
metadata: { name: stock-settings }
data: { warehouse_id: ams-1, log_level: info }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: stock }
spec:
  selector: { matchLabels: { app: stock } }
  template:
    metadata: { labels: { app: stock } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: stock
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
          env:
            - name: WAREHOUSE
              valueFrom: { configMapKeyRef: { name: stock-settings, key: warehouse_id } }
