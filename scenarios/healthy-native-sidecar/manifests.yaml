apiVersion: apps/v1
kind: Deployment
metadata: { name: chat }
spec:
  selector: { matchLabels: { app: chat } }
  template:
    metadata: { labels: { app: chat } }
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
        - { name: prepare, image: busybox:1.36, command: [sh, -c, echo "assets copied"] }
        - name: proxy
          image: busybox:1.36
          command: [sh, -c, echo "proxy ready"; exec sleep 86400]
          restartPolicy: Always
      containers:
        - name: chat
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
---
apiVersion: v1
kind: Service
metadata: { name: chat }
spec: { selector: { app: chat }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
