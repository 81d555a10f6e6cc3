apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
spec:
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ledger
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              if [ "$SYNC_MODE" != batch ]; then echo "FATAL unsupported SYNC_MODE $SYNC_MODE"; exit 1; fi
              sleep 86400
          env:
            - name: SYNC_MODE
              value: batch
