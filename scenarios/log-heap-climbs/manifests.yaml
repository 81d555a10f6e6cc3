apiVersion: apps/v1
kind: Deployment
metadata: { name: resizer }
spec:
  selector: { matchLabels: { app: resizer } }
  template:
    metadata: { labels: { app: resizer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: resizer
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 120); do
                echo "INFO resized image $((9000 + i)) in $((40 + i % 7))ms"
                [ $((i % 3)) = 0 ] && echo "INFO runtime heap_mb=$((110 + i * 7 + i % 11)) requests_total=$((i * 31)) uptime=$((i * 10))s"
              done
              exec sleep 86400
