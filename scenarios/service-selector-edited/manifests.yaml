apiVersion: apps/v1
kind: Deployment
metadata:
  name: maps
spec:
  selector:
    matchLabels:
      app: maps
  template:
    metadata:
      labels:
        app: maps
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: maps
          image: busybox:1.36
          command:
            - sh
            - -c
            - httpd -f -p 8080
---
apiVersion: v1
kind: Service
metadata:
  name: maps
spec:
  selector:
    app: maps
  ports:
    - port: 80
      targetPort: 8080
