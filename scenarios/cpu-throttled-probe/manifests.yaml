apiVersion: apps/v1
kind: Deployment
metadata: { name: renderer }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: renderer } }
  template:
    metadata:
      labels: { app: renderer }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: renderer
          image: python:3.11
          command: [python3, -u, -c]
          args:
            - |
              import http.server, time
              class Handler(http.server.BaseHTTPRequestHandler):
                  def do_GET(self):
                      until = time.process_time() + 0.2
                      while time.process_time() < until:
                          pass
                      self.send_response(200)
                      self.end_headers()
                      self.wfile.write(b"ok\n")
                  def log_message(self, *args):
                      pass
              print("listening on :8080")
              http.server.HTTPServer(("", 8080), Handler).serve_forever()
          resources: { limits: { cpu: "1" }, requests: { cpu: 50m } }
          ports: [{ containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /ready, port: 8080 }, periodSeconds: 3 }
