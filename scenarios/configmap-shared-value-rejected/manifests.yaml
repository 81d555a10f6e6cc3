apiVersion: v1
kind: ConfigMap
metadata:
  name: common
data:
  POOL_SIZE: "20"
  REGION: eu-west
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotes
spec:
  selector:
    matchLabels:
      app: quotes
  template:
    metadata:
      labels:
        app: quotes
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: quotes
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              case "$POOL_SIZE" in *[!0-9]*) echo "FATAL invalid value for POOL_SIZE: \"$POOL_SIZE\""; exit 1;; esac
              echo started; sleep 86400
          envFrom:
            - configMapRef:
                name: common
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: claims
spec:
  selector:
    matchLabels:
      app: claims
  template:
    metadata:
      labels:
        app: claims
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: claims
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              case "$POOL_SIZE" in *[!0-9]*) echo "FATAL invalid value for POOL_SIZE: \"$POOL_SIZE\""; exit 1;; esac
              echo started; sleep 86400
          envFrom:
            - configMapRef:
                name: common
