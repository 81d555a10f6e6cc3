apiVersion: apps/v1
kind: Deployment
metadata: { name: accounts }
spec:
  selector: { matchLabels: { app: accounts } }
  template:
    metadata: { labels: { app: accounts } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: accounts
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
          env: [{ name: DB_USER, valueFrom: { secretKeyRef: { name: accounts-db, key: username } } }]
