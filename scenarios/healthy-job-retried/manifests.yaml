apiVersion: v1
kind: ConfigMap
metadata: { name: upstream }
data: { state: busy }
---
apiVersion: batch/v1
kind: Job
metadata: { name: load }
spec:
  template:
    metadata: { labels: { app: load } }
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
        - name: load
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              if [ "$UPSTREAM" = busy ]; then echo "ERROR upstream is busy"; exit 1; fi
              echo "loaded 5120 rows"
          env: [{ name: UPSTREAM, valueFrom: { configMapKeyRef: { name: upstream, key: state } } }]
