apiVersion: apps/v1
kind: Deployment
metadata: { name: reserver }
spec:
  selector: { matchLabels: { app: reserver } }
  template:
    metadata: { labels: { app: reserver } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: reserver
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              ok() { for i in $(seq $1 $2); do echo "{\"level\":\"info\",\"msg\":\"seat held\",\"booking\":$i}"; done; }
              ok 1 200; sleep 3
              echo '{"level":"warn","msg":"primary failover to store-b"}'
              for i in $(seq 201 260); do echo "{\"level\":\"error\",\"msg\":\"write rejected by standby\",\"booking\":$i}"; done
              sleep 3; ok 261 500
              exec sleep 86400
