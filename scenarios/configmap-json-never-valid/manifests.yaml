apiVersion: v1
kind: ConfigMap
metadata:
  name: ranker
data:
  weights.json: |
    {
      "recency": 0.4,
      "clicks": 0.6
      "price": 0.1
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
spec:
  selector:
    matchLabels:
      app: ranker
  template:
    metadata:
      labels:
        app: ranker
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ranker
          image: python:3.12-slim
          command:
            - python3
            - -c
            - |
              import json, time
              json.load(open("/config/weights.json"))
              time.sleep(86400)
          volumeMounts:
            - name: config
              mountPath: /config
      volumes:
        - name: config
          configMap:
            name: ranker
