apiVersion: apps/v1
kind: Deployment
metadata: { name: quoter }
spec:
  selector: { matchLabels: { app: quoter } }
  template:
    metadata: { labels: { app: quoter } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: quoter
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "INFO listening on :8080"
              for i in $(seq 300); do echo "INFO quote $i priced in $((20 + i % 9))ms"; done
              echo "INFO reloaded rules from bundle 2024-w14"
              echo "ERROR tax table eu-standard has no rows"
              for i in $(seq 301 420); do echo "ERROR quote $i failed: internal error"; done
              exec sleep 86400
