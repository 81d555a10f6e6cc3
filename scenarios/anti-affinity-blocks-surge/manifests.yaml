apiVersion: apps/v1
kind: Deployment
metadata: { name: pricer }
spec:
  replicas: 1
  selector: { matchLabels: { app: pricer } }
  template:
    metadata: { labels: { app: pricer } }
    spec:
      terminationGracePeriodSeconds: 1
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: pricer } } }
      containers:
        - name: pricer
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
