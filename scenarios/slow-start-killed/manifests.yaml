apiVersion: apps/v1
kind: Deployment
metadata: { name: ranker }
spec:
  selector: { matchLabels: { app: ranker } }
  template:
    metadata: { labels: { app: ranker } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ranker
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "starting ranker"
              for i in $(seq 1 30); do echo "loading model shard $i/30"; sleep 2; done
              mkdir -p /tmp/www && echo ok > /tmp/www/healthz
              echo "listening on :8080"
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3, timeoutSeconds: 3 }
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 3
            timeoutSeconds: 3
            initialDelaySeconds: 3
