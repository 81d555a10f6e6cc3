apiVersion: apps/v1
kind: Deployment
metadata: { name: ledger }
spec:
  selector: { matchLabels: { app: ledger } }
  template:
    metadata:
      labels: { app: ledger }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ledger
          image: python:3.11
          command: [python3, -u, -c]
          args:
            - |
              import http.server, time
              class Handler(http.server.BaseHTTPRequestHandler):
                  def do_GET(self):
                      self.send_response(200)
                      self.end_headers()
                      self.wfile.write(b"entries_total 1\n")
                  def log_message(self, *args):
                      pass
              print("listening on :8080")
              http.server.HTTPServer(("", 8080), Handler).serve_forever()
          ports: [{ containerPort: 8080 }]
