apiVersion: apps/v1
kind: Deployment
metadata: { name: tiler }
spec:
  replicas: 1
  selector: { matchLabels: { app: tiler } }
  template:
    metadata: { labels: { app: tiler } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: data, hostPath: { path: /srv/tiles-2024, type: Directory } }]
      containers:
        - name: tiler
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
          volumeMounts: [{ name: data, mountPath: /data }]
