apiVersion: apps/v1
kind: Deployment
metadata: { name: appender }
spec:
  selector: { matchLabels: { app: appender } }
  template:
    metadata: { labels: { app: appender } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: appender
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              yes "INFO entry appended" | head -n 61000
              echo "ERROR checksum mismatch in segment 0412, entries skipped"
              yes "INFO entry appended" | head -n 38998
              echo "INFO checkpoint taken"
              exec sleep 86400
