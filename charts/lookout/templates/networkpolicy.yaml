{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- include "lookout.flows.check" . }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ include "lookout.flows.podLabels" (list . "server") }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $name, $flow := $policy.ingress }}
    # {{ $name }}
    - from:
        {{- include "lookout.flows.peers" $flow | nindent 8 }}
      ports: [{ protocol: TCP, port: 8080 }]
    {{- end }}
    {{- if .Values.sweep.enabled }}
    # The sweep
    - from:
        - podSelector:
            matchLabels: {{ include "lookout.flows.podLabels" (list . "sweep") }}
      ports: [{ protocol: TCP, port: 8080 }]
    {{- end }}
  {{- $byName := include "lookout.flows.byName" . }}
  {{- $empty := and $byName (not $policy.apiServer.cidrs) }}
  {{- range $policy.egress }}{{ $empty = and $empty .fqdn }}{{ end }}
  egress:{{ if $empty }} []{{ end }}
    {{- if not $byName }}
    # DNS
    {{- include "lookout.flows.dns" . | trim | nindent 4 }}
    {{- end }}
    {{- if $policy.apiServer.cidrs }}
    # The API server
    - to:
        {{- include "lookout.flows.peers" $policy.apiServer | nindent 8 }}
      ports: [{ protocol: TCP, port: {{ $policy.apiServer.port }} }]
    {{- end }}
    {{- range $name, $flow := $policy.egress }}
    {{- if not $flow.fqdn }}
    # {{ $name }}
    - to:
        {{- include "lookout.flows.peers" $flow | nindent 8 }}
      ports: [{ protocol: TCP, port: {{ $flow.port }} }]
    {{- end }}
    {{- end }}
{{- end }}
