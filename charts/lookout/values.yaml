# 0 creates everything but the pods, for review. More than 1 needs PostgreSQL.
replicas: 1

image:
  # Build the image and push it to a registry of your own: see docs/install.md.
  repository: lookout
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# lookout.yaml itself: see docs/configuration.md. The chart adds the address, the two tokens, the embedded
# database and server.requireReadOnlyIdentity. Write each secret as {file: PATH}.
# For PostgreSQL, set storage: {url: {file: /secrets/NAME/KEY}}; no volume is then made.
config: {}

# Names of existing Secrets. Each key becomes the file /secrets/NAME/KEY. That is also how the kubeconfig of
# other clusters gets in: see docs/fleet.md.
secretMounts: []

tokens:
  # A Secret with the keys webhook-token and api-token. Without one, the chart generates both and keeps them
  # across upgrades. Argo CD and `helm template` cannot look the old ones up, so they need this.
  existingSecret: ""

# The volume of the embedded database. It is kept on uninstall.
persistence:
  size: 2Gi
  # Default: the cluster's default class. "-" asks for a volume with no class.
  storageClass: ""
  existingClaim: ""

rbac:
  # Empty: read the whole cluster. Otherwise a Role in each of these namespaces, and nothing cluster-wide.
  namespaces: []
  # More resources to read, such as {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list]}.
  extraRules: []

# Your runbooks, from files or from existingConfigMap: see docs/runbooks.md. An edit needs no restart.
runbooks:
  enabled: false
  # File name to Markdown, such as: --set-file 'runbooks.files.KubeJobFailed\.md=KubeJobFailed.md'
  files: {}
  existingConfigMap: ""
  # The commit that they come from, which reports then name.
  commit: ""

# Asks for a report on everything that Lookout may read.
sweep:
  enabled: true
  schedule: "0 7 * * *"
  timeZone: Etc/UTC
  # A Secret with the key webhook-token. Needed only if you set config.server.webhookToken yourself.
  tokenSecret: ""

# Allows these flows and no others: see docs/network.md. The sweep's pod is confined either way.
networkPolicy:
  enabled: false
  # Adds a CiliumNetworkPolicy, which finds the API server by itself and allows a flow to have an fqdn.
  cilium: false
  dns:
    - { namespace: kube-system, podLabels: { k8s-app: kube-dns } }
  # {cidrs, port}, from: kubectl -n default get endpointslice kubernetes
  apiServer: {}
  # Who may call Lookout, by a name of your choice: {namespace, podLabels} or {cidrs}.
  ingress: {}
  # What Lookout may call: the url from config, the pod's port, and {namespace, podLabels, ingressRule}, {cidrs} or {fqdn}.
  egress: {}

# See docs/operations.md.
monitoring:
  serviceMonitor: false
  # none, prometheusRule (for the Prometheus Operator) or configMap (a plain rule file).
  rules: none
  # The labels of Lookout's series. Default: the namespace and job that the ServiceMonitor gives them.
  selector: {}
  # Workloads that Lookout depends on, such as {kind: StatefulSet, namespace: db, name: postgres}.
  backends: []
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # On each of these objects; for example, {release: kube-prometheus-stack}.
  labels: {}

resources:
  requests: { cpu: 50m, memory: 192Mi }
  limits: { memory: 512Mi }

# The user and group of the pods. null leaves the choice to the platform, as OpenShift requires.
runAs: 65532

# Of the server's pods; for example, those that have Vault inject files.
podAnnotations: {}
podLabels: {}

nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
