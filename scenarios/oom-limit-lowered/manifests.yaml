apiVersion: apps/v1
kind: Deployment
metadata: { name: catalog }
spec:
  selector: { matchLabels: { app: catalog } }
  template:
    metadata: { labels: { app: catalog } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: catalog
          image: python:3.12-slim
          command:
            - python
            - -u
            - -c
            - |
              import time
              print("INFO warming cache")
              cache = b"x" * (60 << 20)
              print("INFO cache ready")
              time.sleep(86400)
          resources: { limits: { memory: 128Mi } }
