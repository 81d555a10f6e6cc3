apiVersion: apps/v1
kind: Deployment
metadata: { name: quotes }
spec:
  selector: { matchLabels: { app: quotes } }
  template:
    metadata: { labels: { app: quotes } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: quotes
          image: python:3.12-slim
          command:
            - python
            - -u
            - -c
            - |
              import os, time

              def load_rates():
                  return {"vat": float(os.environ["VAT_RATE"])}

              def main():
                  print("INFO loading rates")
                  rates = load_rates()
                  print("INFO ready", rates)
                  time.sleep(86400)

              main()
          env: [{ name: VAT_RATE, value: "0.19" }]
