{{/* The labels of this release's pods of one component. Takes (list $ COMPONENT). */}}
{{- define "lookout.flows.podLabels" -}}
{{- include "lookout.selectorLabels" (first .) | fromYaml | merge (dict "app.kubernetes.io/component" (last .)) | toJson -}}
{{- end -}}

{{/* A flow's pods or addresses, as NetworkPolicy peers. Namespace and labels share one peer, so that both must match. */}}
{{- define "lookout.flows.peers" -}}
{{- if .namespace -}}
- namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: {{ quote .namespace }}
  podSelector:
    matchLabels: {{ toJson .podLabels }}
{{- else -}}
{{- $blocks := list -}}
{{- range .cidrs }}{{ $blocks = append $blocks (dict "ipBlock" (dict "cidr" .)) }}{{ end -}}
{{- toYaml $blocks -}}
{{- end -}}
{{- end -}}

{{/* The egress rules for networkPolicy.dns. */}}
{{- define "lookout.flows.dns" -}}
{{- range .Values.networkPolicy.dns }}
- to:
    {{- include "lookout.flows.peers" . | nindent 4 }}
  ports:
    - { protocol: UDP, port: {{ .port | default 53 }} }
    - { protocol: TCP, port: {{ .port | default 53 }} }
{{- end }}
{{- end -}}

{{/* Non-empty if a flow goes by name. The server's DNS must then pass through Cilium's proxy, which learns the addresses. */}}
{{- define "lookout.flows.byName" -}}
{{- range .Values.networkPolicy.egress }}{{ .fqdn | default "" }}{{ end -}}
{{- end -}}
