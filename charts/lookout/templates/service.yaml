apiVersion: v1
kind: Service
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
    app.kubernetes.io/component: server
spec:
  selector:
    {{- include "lookout.selectorLabels" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - { name: http, port: 8080, targetPort: http }
