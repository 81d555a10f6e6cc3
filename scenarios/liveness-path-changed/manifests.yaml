apiVersion: v1
kind: ConfigMap
metadata: { name: api-code }
data:
  server.py: |
    import json
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    ROUTES = {"/healthz": {"status": "ok"}, "/products": {"items": []}}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status = 200 if self.path in ROUTES else 404
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(ROUTES.get(self.path, {"error": "not found"})).encode())

    print("shop api 2.4.1 listening on :8080")
    ThreadingHTTPServer(("", 8080), Handler).serve_forever()
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: code, configMap: { name: api-code } }]
      containers:
        - name: api
          image: python:3.12-slim
          command: [python, -u, /app/server.py]
          ports: [{ name: http, containerPort: 8080 }]
          volumeMounts: [{ name: code, mountPath: /app }]
          readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3 }
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 2
            timeoutSeconds: 3
            initialDelaySeconds: 6
            failureThreshold: 2
---
apiVersion: v1
kind: Service
metadata: { name: api }
spec: { selector: { app: api }, ports: [{ name: http, port: 80, targetPort: 8080 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              mkdir -p /tmp/www && echo ok > /tmp/www/healthz
              echo "listening on :8080"
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe:
            exec: { command: [sh, -c, wget -q -T 2 -O /dev/null "$API_URL/products"] }
            periodSeconds: 3
            timeoutSeconds: 5
          env: [{ name: API_URL, value: http://api }]
