apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: drafts-local }
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: exports }
spec:
  storageClassName: drafts-local
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: editor }
spec:
  replicas: 1
  selector: { matchLabels: { app: editor } }
  template:
    metadata: { labels: { app: editor } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: editor
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
