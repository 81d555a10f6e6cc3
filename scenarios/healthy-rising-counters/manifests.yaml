apiVersion: apps/v1
kind: Deployment
metadata: { name: tallier }
spec:
  selector: { matchLabels: { app: tallier } }
  template:
    metadata: { labels: { app: tallier } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: tallier
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 240); do
                echo "INFO committed offset=$((i * 500)) lag=$((i % 13)) events_total=$((i * 480)) took $((i < 6 ? 900 : 20 + i % 15))ms"
                echo "INFO runtime heap_mb=$((120 + i % 40 * 9)) hit_rate=$((i < 90 ? i : 90))% uptime=$((i * 5))s"
              done
              exec sleep 86400
