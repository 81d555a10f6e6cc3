apiVersion: apps/v1
kind: Deployment
metadata: { name: avatars }
spec:
  selector: { matchLabels: { app: avatars } }
  template:
    metadata: { labels: { app: avatars } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: avatars
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 40); do echo "INFO cache stats hit_rate=0.9$((i % 7)) keys=$((5000 + i))"; done
              echo "INFO cache key prefix changed to include the request id"
              for i in $(seq 41 70); do echo "INFO cache stats hit_rate=0.0$((2 + i % 5)) keys=$((5000 + i))"; done
              exec sleep 86400
