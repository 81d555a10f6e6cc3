apiVersion: apps/v1
kind: Deployment
metadata: { name: counter }
spec:
  selector: { matchLabels: { app: counter } }
  template:
    metadata: { labels: { app: counter } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: counter
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 8); do echo "ERROR dial tcp 10.3.0.7:5432: connect: connection refused (attempt $i)"; done
              echo "INFO connected to database"
              for i in $(seq 300); do
                if [ $((i % 40)) = 0 ]; then echo "WARN update $i timed out, retrying"; echo "INFO update $i succeeded after 1 retry"; fi
                echo "INFO processed shelf $i errors=0"
              done
              exec sleep 86400
