apiVersion: apps/v1
kind: Deployment
metadata: { name: visits }
spec:
  selector:
    matchLabels: { app: visits }
  template:
    metadata:
      labels: { app: visits }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: visits
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /www && echo ok >/www/index.html
              echo 'listening on :8080'
              exec httpd -f -p 8080 -h /www
          readinessProbe:
            exec:
              command: [sh, -c, wget -T 2 -qO- "$STORE_URL"]
            periodSeconds: 2
            timeoutSeconds: 4
          env:
            - { name: STORE_URL, value: "http://store.clinic-data.svc.cluster.local" }
          ports:
            - { name: http, containerPort: 8080 }
---
apiVersion: v1
kind: Service
metadata: { name: visits }
spec:
  selector: { app: visits }
  ports:
    - { port: 80, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: portal }
spec:
  selector:
    matchLabels: { app: portal }
  template:
    metadata:
      labels: { app: portal }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: portal
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              while true; do
                if out=$(wget -T 2 -qO- "$VISITS_URL" 2>&1); then echo "level=info msg=\"page done\""
                else echo "level=error msg=\"page failed\" err=\"$out\""; fi
                sleep 1
              done
          env:
            - { name: VISITS_URL, value: "http://visits" }
