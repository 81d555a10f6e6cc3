apiVersion: v1
kind: ConfigMap
metadata: { name: flags }
data: { theme: dark }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: flags }
spec:
  selector: { matchLabels: { app: flags } }
  template:
    metadata: { labels: { app: flags } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: overrides, configMap: { name: flags-overrides, optional: true } }]
      containers:
        - name: flags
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
            - name: BANNER
              valueFrom: { configMapKeyRef: { name: flags, key: banner, optional: true } }
          envFrom: [{ secretRef: { name: flags-extra, optional: true } }]
          volumeMounts: [{ name: overrides, mountPath: /etc/overrides }]
