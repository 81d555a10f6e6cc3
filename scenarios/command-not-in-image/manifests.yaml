apiVersion: apps/v1
kind: Deployment
metadata: { name: thumbs }
spec:
  selector: { matchLabels: { app: thumbs } }
  template:
    metadata: { labels: { app: thumbs } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: thumbs
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
