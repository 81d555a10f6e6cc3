apiVersion: v1
kind: ConfigMap
metadata:
  name: mailer
data:
  smtp-host: relay.example
  sender: noreply@example.com
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
spec:
  selector:
    matchLabels:
      app: mailer
  template:
    metadata:
      labels:
        app: mailer
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: mailer
          image: busybox:1.36
          command:
            - sh
            - -c
            - sleep 86400
          env:
            - name: SMTP_HOST
              valueFrom:
                configMapKeyRef:
                  name: mailer
                  key: smtp-host
