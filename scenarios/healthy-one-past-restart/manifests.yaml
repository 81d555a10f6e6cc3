apiVersion: apps/v1
kind: Deployment
metadata: { name: calendar }
spec:
  selector: { matchLabels: { app: calendar } }
  template:
    metadata: { labels: { app: calendar } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: state, emptyDir: {} }]
      containers:
        - name: calendar
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              if [ ! -e /state/seen ]; then touch /state/seen; echo "ERROR lock is held by another instance"; exit 1; fi
              mkdir -p /tmp/www && echo ok > /tmp/www/healthz
              echo "listening on :8080"
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3 }
          volumeMounts: [{ name: state, mountPath: /state }]
---
apiVersion: v1
kind: Service
metadata: { name: calendar }
spec: { selector: { app: calendar }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
