apiVersion: apps/v1
kind: Deployment
metadata: { name: transcoder }
spec:
  replicas: 1
  selector: { matchLabels: { app: transcoder } }
  template:
    metadata: { labels: { app: transcoder } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: transcoder
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
          resources: { requests: { cpu: 5m } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: transcoder }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: transcode }
  maxReplicas: 4
