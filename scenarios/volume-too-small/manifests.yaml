apiVersion: v1
kind: PersistentVolume
metadata: { name: scans-a }
spec:
  storageClassName: scans-disk
  accessModes: [ReadWriteOnce]
  capacity: { storage: 5Gi }
  hostPath: { path: /var/lib/scans-a, type: DirectoryOrCreate }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: pages }
spec:
  storageClassName: scans-disk
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 20Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ocr }
spec:
  replicas: 1
  selector: { matchLabels: { app: ocr } }
  template:
    metadata: { labels: { app: ocr } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{ name: data, persistentVolumeClaim: { claimName: pages } }]
      containers:
        - name: ocr
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
          volumeMounts: [{ name: data, mountPath: /data }]
