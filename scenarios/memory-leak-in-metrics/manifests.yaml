apiVersion: apps/v1
kind: Deployment
metadata: { name: tracker }
spec:
  selector: { matchLabels: { app: tracker } }
  template:
    metadata:
      labels: { app: tracker }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: tracker
          image: python:3.11
          command: [python3, -u, -c]
          args:
            - |
              import time
              print("tracker started")
              seen = []
              while True:
                  seen.append(b"x" * 900_000)
                  time.sleep(1)
          resources: { limits: { memory: 96Mi } }
