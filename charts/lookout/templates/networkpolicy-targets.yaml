{{- if .Values.networkPolicy.enabled }}
{{- include "lookout.flows.check" . }}
{{- range $name, $flow := .Values.networkPolicy.egress }}
{{- if has $flow.ingressRule (list "join" "isolate") }}
{{- if eq $flow.ingressRule "join" }}
{{- include "lookout.flows.checkJoin" (dict "name" $name "flow" $flow) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "lookout.globalName" $ }}.{{ $name }}
  namespace: {{ quote $flow.namespace }}
  labels:
    {{- include "lookout.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ toJson $flow.podLabels }}
  policyTypes: [Ingress]
  ingress:
    - from:
        {{- $server := include "lookout.flows.podLabels" (list $ "server") | fromJson }}
        {{- include "lookout.flows.peers" (dict "namespace" $.Release.Namespace "podLabels" $server) | nindent 8 }}
      ports: [{ protocol: TCP, port: {{ $flow.port }} }]
{{- end }}
{{- end }}
{{- end }}
