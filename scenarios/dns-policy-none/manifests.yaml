apiVersion: apps/v1
kind: Deployment
metadata: { name: readings }
spec:
  selector:
    matchLabels: { app: readings }
  template:
    metadata:
      labels: { app: readings }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: readings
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
metadata: { name: readings }
spec:
  selector: { app: readings }
  ports:
    - { port: 80, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: poller }
spec:
  selector:
    matchLabels: { app: poller }
  template:
    metadata:
      labels: { app: poller }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: poller
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              while true; do
                if out=$(wget -T 2 -qO- "$READINGS_URL" 2>&1); then echo "level=info msg=\"upload done\""
                else echo "level=error msg=\"upload failed\" err=\"$out\""; fi
                sleep 1
              done
          env:
            - { name: READINGS_URL, value: "http://readings" }
