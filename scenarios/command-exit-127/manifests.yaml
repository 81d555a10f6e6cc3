apiVersion: apps/v1
kind: DaemonSet
metadata: { name: shipper }
spec:
  selector: { matchLabels: { app: shipper } }
  template:
    metadata: { labels: { app: shipper } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: shipper
          image: busybox:1.36
          command: [sh, -c, echo "starting shipper"; exec log-shipper --config /etc/shipper.conf]
