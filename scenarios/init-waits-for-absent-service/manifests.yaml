apiVersion: apps/v1
kind: Deployment
metadata: { name: gradebook-db }
spec:
  selector:
    matchLabels: { app: gradebook-db }
  template:
    metadata:
      labels: { app: gradebook-db }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: gradebook-db
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /www && echo ok >/www/index.html
              echo 'listening on :8080'
              exec httpd -f -p 8080 -h /www
          ports:
            - { name: http, containerPort: 8080 }
---
apiVersion: v1
kind: Service
metadata: { name: gradebook-db }
spec:
  selector: { app: gradebook-db }
  ports:
    - { port: 8080, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: gradebook }
spec:
  selector:
    matchLabels: { app: gradebook }
  template:
    metadata:
      labels: { app: gradebook }
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: wait
          image: busybox:1.36
          command: [sh, -c, until nc -z gradebook-database 8080; do echo waiting for the database; sleep 2; done]
      containers:
        - name: gradebook
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /www && echo ok >/www/index.html
              echo 'listening on :8080'
              exec httpd -f -p 8080 -h /www
