apiVersion: apps/v1
kind: Deployment
metadata: { name: courier }
spec:
  selector: { matchLabels: { app: courier } }
  template:
    metadata: { labels: { app: courier } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: courier
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 900); do
                [ $i = 700 ] && echo "INFO switched template engine to strict mode"
                if [ $((i % 70)) = 5 ] || { [ $i -gt 700 ] && [ $((i % 2)) = 0 ]; }; then echo "ERROR could not render message $i"
                else echo "INFO message $i accepted"; fi
              done
              exec sleep 86400
