apiVersion: apps/v1
kind: Deployment
metadata: { name: encoder }
spec:
  replicas: 1
  selector: { matchLabels: { app: encoder } }
  template:
    metadata: { labels: { app: encoder } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: data, emptyDir: { sizeLimit: 4Mi } }]
      containers:
        - name: encoder
          image: busybox:1.36
          command: [sh, -c, "echo started; dd if=/dev/zero of=/data/frames bs=1M count=8; exec sleep 86400"]
          volumeMounts: [{ name: data, mountPath: /data }]
