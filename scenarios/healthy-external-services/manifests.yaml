apiVersion: v1
kind: Service
metadata: { name: crm }
spec: { type: ExternalName, externalName: crm.corp.example }
---
apiVersion: v1
kind: Service
metadata: { name: mainframe }
spec: { ports: [{ name: db, port: 5432 }] }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: mainframe-1, labels: { kubernetes.io/service-name: mainframe } }
addressType: IPv4
ports: [{ name: db, port: 5432 }]
endpoints: [{ addresses: [192.0.2.10], conditions: { ready: true } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: bridge }
spec:
  selector: { matchLabels: { app: bridge } }
  template:
    metadata: { labels: { app: bridge } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: bridge
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec sleep 86400]
