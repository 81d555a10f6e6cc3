apiVersion: v1
kind: Pod
metadata: { name: collector, labels: { app: collector } }
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: collector
      image: busybox:1.36
      command:
        - sh
        - -c
        - >
          echo 'starting collector'

          printf 'panic: assignment to entry in nil map\n\ngoroutine 1
          [running]:\nmain.register(...)\n\t/src/registry.go:41\nmain.main()\n\t/src/main.go:18 +0x2e\n' >&2

          exit 2
