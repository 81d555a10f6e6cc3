apiVersion: apps/v1
kind: Deployment
metadata: { name: codes }
spec:
  selector:
    matchLabels: { app: codes }
  template:
    metadata:
      labels: { app: codes }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: codes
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
metadata: { name: codes }
spec:
  selector: { app: codes }
  ports:
    - { port: 80, targetPort: 8081 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: kiosk }
spec:
  selector:
    matchLabels: { app: kiosk }
  template:
    metadata:
      labels: { app: kiosk }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: kiosk
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              while true; do
                if out=$(wget -T 2 -qO- "$CODES_URL" 2>&1); then echo "level=info msg=\"unlock done\""
                else echo "level=error msg=\"unlock failed\" err=\"$out\""; fi
                sleep 1
              done
          env:
            - { name: CODES_URL, value: "http://codes" }
