apiVersion: apps/v1
kind: Deployment
metadata: { name: edge }
spec:
  selector: { matchLabels: { app: edge } }
  template:
    metadata: { labels: { app: edge } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: edge
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              line() { echo "10.1.0.$((i % 200)) - - [14/Mar/2025:09:00:00 +0000] \"$1 HTTP/1.1\" $2 $((300 + i))"; }
              status=200
              for i in $(seq 200); do
                if [ $i = 120 ]; then echo "feature flag one-click-pay enabled"; status=500; fi
                line "GET /products" 200; line "GET /basket" 200; line "POST /pay" $status
              done
              exec sleep 86400
