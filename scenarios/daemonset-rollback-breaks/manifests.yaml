apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: shipper
spec:
  selector:
    matchLabels:
      app: shipper
  template:
    metadata:
      labels:
        app: shipper
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: shipper
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              if [ "$SYNC_MODE" != batch ]; then echo "FATAL unsupported SYNC_MODE $SYNC_MODE"; exit 1; fi
              sleep 86400
          env:
            - name: SYNC_MODE
              value: stream
