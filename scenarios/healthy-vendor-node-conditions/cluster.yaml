apiVersion: v1
kind: Node
metadata: { name: worker-1, creationTimestamp: "2026-01-10T08:00:00Z" }
spec: { unschedulable: true }
status:
  conditions:
    - { type: Ready, status: "True" }
    - { type: StorageReady, status: "True" }
    - { type: EtcdIsVoter, status: "True" }
    - { type: KernelDeadlock, status: "False" }
