# The identity that values.yaml gives HolmesGPT, in the namespace `holmes`.
# It has no ConfigMaps: they often hold passwords, and HolmesGPT redacts nothing for Lookout.
apiVersion: v1
kind: ServiceAccount
metadata: { name: holmes-reader, namespace: holmes }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: holmes-reader }
rules:
  - apiGroups: [""]
    resources:
      - endpoints
      - events
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - pods/log
      - resourcequotas
      - services
    verbs: [get, list]
  - { apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [get, list] }
  - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list] }
  - { apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, list] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list] }
  - { apiGroups: [events.k8s.io], resources: [events], verbs: [get, list] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [get, list] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: holmes-reader }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: holmes-reader }
subjects:
  - { kind: ServiceAccount, name: holmes-reader, namespace: holmes }
