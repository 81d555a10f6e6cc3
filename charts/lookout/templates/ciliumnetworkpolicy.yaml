{{- /* Adds to the NetworkPolicy what that cannot say: the API server wherever it is, and hosts by name. */}}
{{- $policy := .Values.networkPolicy }}
{{- if and $policy.cilium (not $policy.enabled) }}
{{- fail "networkPolicy.cilium is on, but networkPolicy.enabled is off. Turn on both or neither." }}
{{- end }}
{{- if $policy.cilium }}
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
spec:
  endpointSelector:
    matchLabels: {{ include "lookout.flows.podLabels" (list . "server") }}
  egress:
    - toEntities: [kube-apiserver]
      toPorts:
        - ports:
            {{- range compact (list $policy.apiServer.port) | default (list 443 6443) }}
            - { protocol: TCP, port: {{ quote . }} }
            {{- end }}
    {{- if include "lookout.flows.byName" . }}
    {{- range $policy.dns }}
    {{- if .namespace }}
    - toEndpoints:
        - matchLabels: {{ merge (dict "k8s:io.kubernetes.pod.namespace" .namespace) (.podLabels | default dict) | toJson }}
    {{- else }}
    - toCIDR: {{ toJson .cidrs }}
    {{- end }}
      toPorts:
        - ports: [{ protocol: ANY, port: {{ .port | default 53 | quote }} }]
          rules:
            dns: [{ matchPattern: "*" }]
    {{- end }}
    {{- end }}
    {{- range $name, $flow := $policy.egress }}
    {{- if $flow.fqdn }}
    # {{ $name }}
    - toFQDNs: [{ matchName: {{ lower $flow.fqdn | quote }} }]
      toPorts:
        - ports: [{ protocol: TCP, port: {{ quote $flow.port }} }]
    {{- end }}
    {{- end }}
{{- end }}
