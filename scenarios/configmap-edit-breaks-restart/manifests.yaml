apiVersion: v1
kind: ConfigMap
metadata:
  name: edge-conf
data:
  nginx.conf: |
    events {}
    http {
    server {
      listen 8080;
      keepalive_timeout 30;
      location / { return 200 "ok"; }
    }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edge
spec:
  selector:
    matchLabels:
      app: edge
  template:
    metadata:
      labels:
        app: edge
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: edge
          image: nginx:1.27
          command:
            - nginx
            - -c
            - /etc/edge/nginx.conf
            - -g
            - daemon off; error_log stderr;
          volumeMounts:
            - name: config
              mountPath: /etc/edge
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 2
      volumes:
        - name: config
          configMap:
            name: edge-conf
