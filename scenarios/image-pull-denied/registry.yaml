apiVersion: apps/v1
kind: Deployment
metadata: { name: registry }
spec:
  selector: { matchLabels: { app: registry } }
  template:
    metadata: { labels: { app: registry } }
    spec:
      terminationGracePeriodSeconds: 1
      hostNetwork: true
      containers:
        - name: registry
          image: python:3.12-slim
          command:
            - python
            - -u
            - -c
            - >
              import json

              from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


              class Handler(BaseHTTPRequestHandler):
                  def do_GET(self):
                      self.send_response(401)
                      self.end_headers()
                      if self.command == "GET":
                          self.wfile.write(json.dumps({"errors": [{"code": "UNAUTHORIZED", "message": "authentication required"}]}).encode())

                  do_HEAD = do_GET

                  def log_message(self, *args):
                      pass

              server = ThreadingHTTPServer(("127.0.0.1", 5802), Handler)

              print("listening")

              server.serve_forever()
