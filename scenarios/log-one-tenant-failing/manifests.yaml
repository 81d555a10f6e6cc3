apiVersion: apps/v1
kind: Deployment
metadata: { name: exporter }
spec:
  selector: { matchLabels: { app: exporter } }
  template:
    metadata: { labels: { app: exporter } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: exporter
          image: busybox:1.36
          command:
            - sh
            - -c
            - |
              for i in $(seq 90); do
                for t in alder birch cedar elm hazel rowan; do
                  if [ $t = cedar ] && [ $i -gt 50 ]; then
                    echo "level=error msg=\"export aborted\" tenant=$t run=$i err=\"column mapping has a cycle\""
                  else echo "level=info msg=\"export stored\" tenant=$t run=$i"; fi
                done
              done
              exec sleep 86400
