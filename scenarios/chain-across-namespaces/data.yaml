apiVersion: apps/v1
kind: Deployment
metadata: { name: store }
spec:
  selector:
    matchLabels: { app: store }
  template:
    metadata:
      labels: { app: store }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: store
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /www && echo ok >/www/index.html
              echo 'listening on :8080'
              exec httpd -f -p 8080 -h /www
          envFrom:
            - secretRef: { name: store-keys }
          ports:
            - { name: http, containerPort: 8080 }
---
apiVersion: v1
kind: Service
metadata: { name: store }
spec:
  selector: { app: store }
  ports:
    - { port: 80, targetPort: 8080 }
