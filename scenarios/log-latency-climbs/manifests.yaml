apiVersion: apps/v1
kind: Deployment
metadata: { name: timeline }
spec:
  selector: { matchLabels: { app: timeline } }
  template:
    metadata: { labels: { app: timeline } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: timeline
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 150); do echo "INFO GET /history 200 took $((30 + i % 20))ms"; done
              echo "INFO migration 88 applied: drop index events_by_user"
              for i in $(seq 40); do echo "INFO GET /history 200 took $((500 + i * 12))ms"; done
              for i in $(seq 10 49); do echo "INFO GET /history 200 took 2.${i}s"; done
              exec sleep 86400
