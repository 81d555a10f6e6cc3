{{- if and (include "lookout.runbooksConfigMap" .) .Values.runbooks.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lookout.runbooksConfigMap" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "lookout.labels" . | nindent 4 }}
data:
  {{- range $name, $text := .Values.runbooks.files }}
  {{ quote $name }}: {{ toJson $text }}
  {{- end }}
{{- end }}
