apiVersion: v1
kind: PersistentVolume
metadata: { name: minutes-a }
spec:
  storageClassName: minutes-disk
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  hostPath: { path: /var/lib/minutes-a, type: DirectoryOrCreate }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: notes }
spec:
  storageClassName: minutes-disk
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: scribe }
spec:
  replicas: 1
  selector: { matchLabels: { app: scribe } }
  template:
    metadata: { labels: { app: scribe } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: data, persistentVolumeClaim: { claimName: notes } }]
      containers:
        - name: scribe
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
          volumeMounts: [{ name: data, mountPath: /data }]
