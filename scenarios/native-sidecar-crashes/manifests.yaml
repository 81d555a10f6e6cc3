apiVersion: apps/v1
kind: Deployment
metadata: { name: tracker }
spec:
  selector: { matchLabels: { app: tracker } }
  template:
    metadata: { labels: { app: tracker } }
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: proxy
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              if [ "$PROXY_MODE" != strict ]; then echo "FATAL unsupported mode: $PROXY_MODE"; exit 1; fi
              echo "proxy ready"
              exec sleep 86400
          restartPolicy: Always
          env: [{ name: PROXY_MODE, value: strict }]
      containers:
        - name: tracker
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
