apiVersion: apps/v1
kind: StatefulSet
metadata: { name: indexer }
spec:
  selector: { matchLabels: { app: indexer } }
  template:
    metadata: { labels: { app: indexer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: indexer
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 1 300); do echo "INFO merged segment $i docs=$((i * 37)) errors=0"; done
              echo "FATAL segment _4f2.cfs is corrupt: checksum mismatch"
              for i in $(seq 1 60); do echo "INFO closing shard $i"; done
              exit 1
