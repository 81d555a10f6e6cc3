apiVersion: apps/v1
kind: Deployment
metadata: { name: planner }
spec:
  replicas: 1
  selector: { matchLabels: { app: planner } }
  template:
    metadata: { labels: { app: planner } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: planner
          image: busybox:1.36
          command: [sh, -c, "echo started; exec sleep 86400"]
