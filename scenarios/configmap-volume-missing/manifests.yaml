apiVersion: v1
kind: ConfigMap
metadata: { name: router-config }
data:
  routes.conf: |
    / -> site
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: router }
spec:
  selector: { matchLabels: { app: router } }
  template:
    metadata: { labels: { app: router } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: config, configMap: { name: router-config } }]
      containers:
        - name: router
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
          volumeMounts: [{ name: config, mountPath: /etc/router }]
