apiVersion: apps/v1
kind: StatefulSet
metadata: { name: finder }
spec:
  replicas: 3
  serviceName: finder
  podManagementPolicy: Parallel
  selector: { matchLabels: { app: finder } }
  template:
    metadata: { labels: { app: finder } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: finder
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 150); do
                if [ $HOSTNAME = finder-1 ] && [ $((i % 3)) = 0 ]; then echo "ERROR query $i: cannot decode segment header"
                else echo "INFO query $i matched $((i % 17)) documents"; fi
              done
              exec sleep 86400
