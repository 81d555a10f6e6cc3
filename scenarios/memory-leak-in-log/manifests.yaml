apiVersion: apps/v1
kind: Deployment
metadata: { name: gateway }
spec:
  selector: { matchLabels: { app: gateway } }
  template:
    metadata:
      labels: { app: gateway }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: gateway
          image: python:3.11
          command: [python3, -u, -c]
          args:
            - |
              import time
              print("gateway started")
              open_streams = []
              while True:
                  open_streams.append(b"x" * 3_000_000)
                  print(f"level=info msg=stats streams={len(open_streams)} heap={6 + 3 * len(open_streams)}MB")
                  time.sleep(1)
          resources: { limits: { memory: 64Mi } }
