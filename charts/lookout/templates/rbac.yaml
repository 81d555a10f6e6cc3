{{- $name := include "lookout.globalName" . }}
{{- $kind := ternary "ClusterRole" "Role" (empty .Values.rbac.namespaces) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "lookout.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "lookout.labels" . | nindent 4 }}
automountServiceAccountToken: false
{{- range $namespace := .Values.rbac.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "lookout.labels" $ | nindent 4 }}
rules:
  {{- include "lookout.namespacedRules" $ | nindent 2 }}
  {{- if $namespace }}
  {{- /* A Role can grant the reading of its own Namespace. */}}
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ quote $namespace }}]
    verbs: [get]
  {{- else }}
  {{- include "lookout.readRules" (include "lookout.clusterResources" $) | trim | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "lookout.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "lookout.fullname" $ }}, namespace: {{ $.Release.Namespace | quote }} }
{{- end }}
