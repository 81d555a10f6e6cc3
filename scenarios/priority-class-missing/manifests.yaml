apiVersion: apps/v1
kind: Deployment
metadata: { name: payouts }
spec:
  replicas: 1
  selector: { matchLabels: { app: payouts } }
  template:
    metadata: { labels: { app: payouts } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: payouts
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: payouts-high }
value: 10
preemptionPolicy: Never
