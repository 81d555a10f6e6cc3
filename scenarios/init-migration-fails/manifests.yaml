apiVersion: apps/v1
kind: Deployment
metadata: { name: invoices }
spec:
  selector: { matchLabels: { app: invoices } }
  template:
    metadata: { labels: { app: invoices } }
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: migrate
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "applying 0042_add_due_date"
              echo 'ERROR: column "due_date" of relation "invoices" already exists' >&2
              exit 1
      containers:
        - name: invoices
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
metadata: { name: invoices }
spec: { selector: { app: invoices }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
