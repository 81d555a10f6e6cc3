description: The start script of a DaemonSet calls a program that is not installed, and the shell exits with 127.
namespace: logging
steps:
  - apply: manifests.yaml
  - wait: { pods: shipper, restarts: 2 }
expect:
  status: concluded
  findings:
    - object: DaemonSet/shipper
      cause: bad-command
      mentions: log-shipper
      change: null
