apiVersion: apps/v1
kind: Deployment
metadata: { name: geocoder }
spec:
  selector: { matchLabels: { app: geocoder } }
  template:
    metadata:
      labels: { app: geocoder }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: geocoder
          image: python:3.11
          command: [python3, -u, -c]
          args:
            - |
              import time
              cache = []
              for _ in range(14):
                  cache.append(b"x" * 5_000_000)
                  time.sleep(1)
              print("cache is warm")
              while True:
                  pass
          resources: { limits: { memory: 96Mi, cpu: 50m } }
