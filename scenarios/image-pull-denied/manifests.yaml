apiVersion: apps/v1
kind: Deployment
metadata: { name: feed }
spec:
  selector: { matchLabels: { app: feed } }
  template:
    metadata: { labels: { app: feed } }
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{ name: feed, image: 127.0.0.1:5802/private/feed:3.1.0 }]
