{{/* What Lookout reads, by API group. Add a resource only if its objects hold no credentials by design. */}}
{{- define "lookout.namespacedResources" -}}
"": [configmaps, endpoints, events, limitranges, persistentvolumeclaims, pods, replicationcontrollers, resourcequotas, serviceaccounts, services]
apps: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
autoscaling: [horizontalpodautoscalers]
batch: [cronjobs, jobs]
coordination.k8s.io: [leases]
discovery.k8s.io: [endpointslices]
networking.k8s.io: [ingresses, networkpolicies]
policy: [poddisruptionbudgets]
rbac.authorization.k8s.io: [rolebindings, roles]
resource.k8s.io: [resourceclaimtemplates]
acme.cert-manager.io: [challenges, orders]
argoproj.io: [applications, rollouts]
cert-manager.io: [certificaterequests, certificates, issuers]
cilium.io: [ciliumnetworkpolicies]
crd.projectcalico.org: [networkpolicies]
gateway.networking.k8s.io: [gateways, grpcroutes, httproutes, referencegrants, tcproutes, tlsroutes, udproutes]
helm.toolkit.fluxcd.io: [helmreleases]
kustomize.toolkit.fluxcd.io: [kustomizations]
monitoring.coreos.com: [podmonitors, prometheusrules, servicemonitors]
projectcalico.org: [networkpolicies]
source.toolkit.fluxcd.io: [buckets, gitrepositories, helmcharts, helmrepositories, ocirepositories]
{{- end -}}

{{- define "lookout.clusterResources" -}}
"": [namespaces, nodes, persistentvolumes]
admissionregistration.k8s.io: [mutatingwebhookconfigurations, validatingadmissionpolicies, validatingadmissionpolicybindings, validatingwebhookconfigurations]
apiextensions.k8s.io: [customresourcedefinitions]
apiregistration.k8s.io: [apiservices]
flowcontrol.apiserver.k8s.io: [flowschemas, prioritylevelconfigurations]
networking.k8s.io: [ingressclasses, servicecidrs]
node.k8s.io: [runtimeclasses]
rbac.authorization.k8s.io: [clusterrolebindings, clusterroles]
resource.k8s.io: [deviceclasses]
scheduling.k8s.io: [priorityclasses]
storage.k8s.io: [csidrivers, storageclasses, volumeattachments, volumeattributesclasses]
cert-manager.io: [clusterissuers]
cilium.io: [ciliumclusterwidenetworkpolicies]
crd.projectcalico.org: [globalnetworkpolicies]
gateway.networking.k8s.io: [gatewayclasses]
policy.networking.k8s.io: [adminnetworkpolicies, baselineadminnetworkpolicies]
projectcalico.org: [globalnetworkpolicies]
{{- end -}}

{{- define "lookout.readRules" -}}
{{- range $group, $resources := fromYaml . }}
- apiGroups: [{{ quote $group }}]
  resources: [{{ join ", " $resources }}]
  verbs: [get, list, watch]
{{- end }}
{{- end -}}

{{/* The rules that hold in a Role and in a ClusterRole alike. */}}
{{- define "lookout.namespacedRules" -}}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- include "lookout.readRules" (include "lookout.namespacedResources" .) }}
{{- with .Values.rbac.extraRules }}
{{ toYaml . }}
{{- end }}
{{- end -}}
