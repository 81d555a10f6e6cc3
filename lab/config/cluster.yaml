# What `lab up` puts into the new cluster. It fills in the @NAMES@.
apiVersion: v1
kind: Namespace
metadata: { name: lab-system }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: readonly, namespace: lab-system }
---
# Together with the built-in `view` role: read nearly everything, but no Secrets, exec or proxy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: lab-readonly }
rules:
  - { apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [get, list, watch] }
  - apiGroups:
      [
        events.k8s.io,
        storage.k8s.io,
        scheduling.k8s.io,
        networking.k8s.io,
        apiextensions.k8s.io,
        apiregistration.k8s.io,
        flowcontrol.apiserver.k8s.io,
        node.k8s.io,
        resource.k8s.io,
        rbac.authorization.k8s.io,
        admissionregistration.k8s.io,
        argoproj.io,
      ]
    resources: ["*"]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: lab-readonly }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lab-readonly }
subjects: [{ kind: ServiceAccount, name: readonly, namespace: lab-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: lab-view }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view }
subjects: [{ kind: ServiceAccount, name: readonly, namespace: lab-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: lab-monitoring }
rules:
  - { apiGroups: [""], resources: [pods, nodes, nodes/metrics, persistentvolumeclaims], verbs: [get, list, watch] }
  - { apiGroups: [apps, batch], resources: ["*"], verbs: [list] }
  - { nonResourceURLs: [/metrics], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: lab-monitoring }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lab-monitoring }
subjects: [{ kind: User, name: "lab:monitoring" }]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: coredns, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: lab-coredns }
rules:
  - {
      apiGroups: ["", discovery.k8s.io],
      resources: [services, endpoints, endpointslices, pods, namespaces],
      verbs: [list, watch],
    }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: lab-coredns }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lab-coredns }
subjects: [{ kind: ServiceAccount, name: coredns, namespace: kube-system }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: coredns, namespace: kube-system }
data:
  Corefile: |
    cluster.local in-addr.arpa {
      errors
      ready
      kubernetes cluster.local in-addr.arpa
    }
    # There is no upstream: no outside name exists.
    . {
      template ANY ANY {
        rcode NXDOMAIN
      }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: coredns, namespace: kube-system, labels: { k8s-app: kube-dns } }
spec:
  selector: { matchLabels: { k8s-app: kube-dns } }
  template:
    metadata: { labels: { k8s-app: kube-dns } }
    spec:
      serviceAccountName: coredns
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      containers:
        - name: coredns
          image: coredns:lab
          args: [-conf, /etc/coredns/Corefile]
          env: [{ name: KUBERNETES_SERVICE_HOST, value: "@NODE_IP@" }, { name: KUBERNETES_SERVICE_PORT, value: "6443" }]
          readinessProbe: { httpGet: { path: /ready, port: 8181 }, periodSeconds: 2 }
          volumeMounts: [{ name: config, mountPath: /etc/coredns }]
      volumes: [{ name: config, configMap: { name: coredns } }]
---
apiVersion: v1
kind: Service
metadata: { name: kube-dns, namespace: kube-system, labels: { k8s-app: kube-dns } }
spec:
  clusterIP: "@DNS_IP@"
  selector: { k8s-app: kube-dns }
  ports: [{ name: dns, port: 53, protocol: UDP }, { name: dns-tcp, port: 53 }]
---
# Prometheus and Alertmanager run on the node; these Services let pods reach them by name.
apiVersion: v1
kind: Service
metadata: { name: prometheus, namespace: lab-system }
spec: { ports: [{ name: web, port: 9090 }] }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: prometheus, namespace: lab-system, labels: { kubernetes.io/service-name: prometheus } }
addressType: IPv4
ports: [{ name: web, port: 9090 }]
endpoints: [{ addresses: ["@NODE_IP@"], conditions: { ready: true } }]
---
apiVersion: v1
kind: Service
metadata: { name: alertmanager, namespace: lab-system }
spec: { ports: [{ name: web, port: 9093 }] }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: alertmanager, namespace: lab-system, labels: { kubernetes.io/service-name: alertmanager } }
addressType: IPv4
ports: [{ name: web, port: 9093 }]
endpoints: [{ addresses: ["@NODE_IP@"], conditions: { ready: true } }]
