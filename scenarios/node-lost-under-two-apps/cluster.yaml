apiVersion: v1
kind: Node
metadata: { name: worker-1, creationTimestamp: "2026-01-10T08:00:00Z" }
status:
  conditions:
    - { type: Ready, status: "True" }
---
apiVersion: v1
kind: Node
metadata: { name: worker-2, creationTimestamp: "2026-01-10T08:00:00Z" }
status:
  conditions:
    - {
        type: Ready,
        status: Unknown,
        message: Kubelet stopped posting node status.,
        lastTransitionTime: "2026-03-02T03:04:00Z",
      }
---
apiVersion: v1
kind: Pod
metadata:
  name: timetable-6d5f7c9b8-k2x7p
  namespace: ferries
  creationTimestamp: "2026-03-01T08:00:00Z"
  labels: { app: timetable, pod-template-hash: 6d5f7c9b8 }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: timetable-6d5f7c9b8, controller: true }]
spec:
  nodeName: worker-1
  containers: [{ name: timetable, image: "ferries/timetable:4.2" }]
status:
  phase: Running
  conditions: [{ type: Ready, status: "True", lastTransitionTime: "2026-03-02T03:04:00Z" }]
  containerStatuses:
    - { name: timetable, ready: true, restartCount: 0, state: { running: { startedAt: "2026-03-01T08:00:05Z" } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: timetable-6d5f7c9b8-q9w4z
  namespace: ferries
  creationTimestamp: "2026-03-01T08:00:00Z"
  labels: { app: timetable, pod-template-hash: 6d5f7c9b8 }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: timetable-6d5f7c9b8, controller: true }]
spec:
  nodeName: worker-2
  containers: [{ name: timetable, image: "ferries/timetable:4.2" }]
status:
  phase: Running
  conditions: [{ type: Ready, status: "False", lastTransitionTime: "2026-03-02T03:04:00Z" }]
  containerStatuses:
    - { name: timetable, ready: true, restartCount: 0, state: { running: { startedAt: "2026-03-01T08:00:05Z" } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: boarding-6d5f7c9b8-m5t8c
  namespace: ferries
  creationTimestamp: "2026-03-01T08:00:00Z"
  labels: { app: boarding, pod-template-hash: 6d5f7c9b8 }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: boarding-6d5f7c9b8, controller: true }]
spec:
  nodeName: worker-2
  containers: [{ name: boarding, image: "ferries/boarding:4.2" }]
status:
  phase: Running
  conditions: [{ type: Ready, status: "False", lastTransitionTime: "2026-03-02T03:04:00Z" }]
  containerStatuses:
    - { name: boarding, ready: true, restartCount: 0, state: { running: { startedAt: "2026-03-01T08:00:05Z" } } }
