{{- if .Values.monitoring.dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lookout.fullname" . }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | fromYaml | merge (deepCopy .Values.monitoring.labels) | mergeOverwrite (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  lookout.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
