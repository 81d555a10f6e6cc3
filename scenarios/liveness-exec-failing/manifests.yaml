apiVersion: apps/v1
kind: Deployment
metadata: { name: consumer }
spec:
  selector: { matchLabels: { app: consumer } }
  template:
    metadata: { labels: { app: consumer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: consumer
          image: busybox:1.36
          command: [sh, -c, touch /tmp/heartbeat; echo "consuming from jobs"; exec sleep 86400]
          resources: { limits: { memory: 64Mi } }
          livenessProbe:
            exec: { command: [cat, /tmp/healthy] }
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 2
