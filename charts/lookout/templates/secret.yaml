{{- $keys := include "lookout.tokenKeys" . | fromJson }}
{{- if and $keys (not .Values.tokens.existingSecret) }}
{{- $name := include "lookout.tokenSecret" . }}
{{- $known := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "lookout.labels" . | nindent 4 }}
data:
  {{- range $keys }}
  {{ . }}: {{ get $known . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
