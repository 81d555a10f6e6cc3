apiVersion: apps/v1
kind: Deployment
metadata: { name: labels }
spec:
  selector:
    matchLabels: { app: labels }
  template:
    metadata:
      labels: { app: labels }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: labels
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
metadata: { name: labels }
spec:
  selector: { app: labels }
  ports:
    - { port: 80, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: packer }
spec:
  selector:
    matchLabels: { app: packer }
  template:
    metadata:
      labels: { app: packer }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: packer
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              while true; do
                if out=$(wget -T 2 -qO- "$LABELS_URL" 2>&1); then echo "level=info msg=\"print done\""
                else echo "level=error msg=\"print failed\" err=\"$out\""; fi
                sleep 1
              done
          env:
            - { name: LABELS_URL, value: "http://labels" }
