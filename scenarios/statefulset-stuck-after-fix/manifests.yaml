apiVersion: apps/v1
kind: StatefulSet
metadata: { name: journal }
spec:
  replicas: 2
  selector: { matchLabels: { app: journal } }
  template:
    metadata: { labels: { app: journal } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: journal
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
