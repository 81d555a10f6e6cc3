apiVersion: apps/v1
kind: Deployment
metadata: { name: bookings }
spec:
  replicas: 1
  selector: { matchLabels: { app: bookings } }
  template:
    metadata: { labels: { app: bookings } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: bookings
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
