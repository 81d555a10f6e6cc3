apiVersion: apps/v1
kind: Deployment
metadata: { name: site }
spec:
  selector: { matchLabels: { app: site } }
  template:
    metadata: { labels: { app: site } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: site
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              echo "WARN option ssl_mode is deprecated and will be removed in 4.0"
              echo "INFO registered error handler, error_page=/error.html"
              for i in $(seq 400); do
                echo "10.2.0.$((i % 99)) - - \"GET /guides/error-codes HTTP/1.1\" 200 $((900 + i))"
                [ $((i % 9)) = 0 ] && echo "10.9.9.9 - - \"GET /wp-login.php HTTP/1.1\" 404 0"
                [ $((i % 31)) = 0 ] && echo "ERROR validation failed: invalid email in form $i"
                [ $((i % 57)) = 0 ] && echo "ERROR write response: broken pipe"
              done
              exec sleep 86400
