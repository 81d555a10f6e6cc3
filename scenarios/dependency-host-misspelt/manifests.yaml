apiVersion: apps/v1
kind: Deployment
metadata: { name: rates }
spec:
  selector:
    matchLabels: { app: rates }
  template:
    metadata:
      labels: { app: rates }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: rates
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
metadata: { name: rates }
spec:
  selector: { app: rates }
  ports:
    - { port: 80, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: planner }
spec:
  selector:
    matchLabels: { app: planner }
  template:
    metadata:
      labels: { app: planner }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: planner
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              while true; do
                if out=$(wget -T 2 -qO- "$RATES_URL" 2>&1); then echo "level=info msg=\"quote done\""
                else echo "level=error msg=\"quote failed\" err=\"$out\""; fi
                sleep 1
              done
          env:
            - { name: RATES_URL, value: "http://rates" }
