{{- include "lookout.checks" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "lookout.labels" . | nindent 4 }}
data:
  lookout.yaml: |
    {{- include "lookout.config" . | nindent 4 }}
