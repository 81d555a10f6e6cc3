{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | fromYaml | merge (deepCopy .Values.monitoring.labels) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "lookout.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
{{- end }}
