apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: tick-ssd }
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: Immediate
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: ticks }
spec:
  replicas: 1
  selector: { matchLabels: { app: ticks } }
  template:
    metadata: { labels: { app: ticks } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ticks
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
          volumeMounts: [{ name: data, mountPath: /data }]
  serviceName: ticks
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { storageClassName: tick-sdd, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
