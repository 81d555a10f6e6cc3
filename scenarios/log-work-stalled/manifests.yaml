apiVersion: apps/v1
kind: Deployment
metadata: { name: labeller }
spec:
  selector: { matchLabels: { app: labeller } }
  template:
    metadata: { labels: { app: labeller } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: labeller
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 80); do
                echo "INFO processed batch $i offset=$((i * 50))"
                [ $((i % 10)) = 0 ] && echo "INFO heartbeat $i"
              done
              echo "INFO acquiring lock label-sequence"
              for i in $(seq 81 110); do echo "INFO heartbeat $i"; done
              exec sleep 86400
