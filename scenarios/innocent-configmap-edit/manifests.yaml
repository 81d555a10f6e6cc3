apiVersion: v1
kind: ConfigMap
metadata:
  name: thumbs
data:
  LOG_LEVEL: info
  BANNER: hello
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: thumbs
spec:
  selector:
    matchLabels:
      app: thumbs
  template:
    metadata:
      labels:
        app: thumbs
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: thumbs
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "loaded settings"
              if [ "$CODEC" != webp ]; then echo "panic: no encoder registered for $CODEC"; exit 2; fi
              sleep 86400
          env:
            - name: CODEC
              value: webp
          envFrom:
            - configMapRef:
                name: thumbs
