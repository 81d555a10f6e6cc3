{{- $monitoring := .Values.monitoring }}
{{- if eq $monitoring.rules "none" }}
{{- if $monitoring.backends }}
{{- fail "monitoring.backends is set, but monitoring.rules is none. Set it to prometheusRule or configMap." }}
{{- end }}
{{- else }}
{{- if not (or $monitoring.serviceMonitor $monitoring.selector) }}
{{- fail "monitoring.rules needs to find Lookout's series. Turn on monitoring.serviceMonitor, or give the labels of your own scrape job in monitoring.selector, such as {job: lookout}." }}
{{- end }}
{{- $matchers := list }}
{{- range $label, $value := $monitoring.selector | default (dict "namespace" .Release.Namespace "job" (include "lookout.fullname" .)) }}
{{- $matchers = append $matchers (printf "%s=%q" $label $value) }}
{{- end }}
{{- $file := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $group := first $file.groups }}
{{- range $group.rules }}
{{- $_ := set . "expr" (replace `job="lookout"` (join ", " $matchers) .expr) }}
{{- end }}

{{- $metrics := dict
  "Deployment" (list "kube_deployment_spec_replicas" "kube_deployment_status_replicas_available")
  "StatefulSet" (list "kube_statefulset_replicas" "kube_statefulset_status_replicas_ready")
  "DaemonSet" (list "kube_daemonset_status_desired_number_scheduled" "kube_daemonset_status_number_ready") }}
{{- range $monitoring.backends }}
{{- $series := printf "{namespace=%q, %s=%q}" .namespace (lower .kind) .name }}
{{- $desired := print (first (get $metrics .kind)) $series }}
{{- $available := print (last (get $metrics .kind)) $series }}
{{- $backend := printf "%s %s/%s" .kind .namespace .name }}
{{- $labels := dict "lookout" "self" "severity" "warning" "namespace" $.Release.Namespace "backend" $backend }}
{{- $short := dict "alert" "LookoutBackendUnavailable" "for" "15m" "labels" $labels
  "expr" (printf "max(%s) - (max(%s) or vector(0)) > 0" $desired $available)
  "annotations" (dict
    "summary" (printf "%s lacks {{ $value }} of its replicas." $backend)
    "description" "Lookout depends on it. One that is scaled to zero does not raise this alert.") }}
{{- $missing := dict "alert" "LookoutBackendMissing" "for" "15m" "labels" $labels
  "expr" (printf "absent(max(%s))" $desired)
  "annotations" (dict
    "summary" (printf "Prometheus knows no %s." $backend)
    "description" "Check its name in monitoring.backends, and that kube-state-metrics is scraped.") }}
{{- $_ := set $group "rules" (concat $group.rules (list $short $missing)) }}
{{- end }}

{{- /* A staged release shows its rules for review, and none of them can fire. */}}
{{- if eq (int .Values.replicas) 0 }}
{{- range $group.rules }}
{{- $_ := set . "expr" (printf "(%s)\nunless on () vector(1) # Silent while replicas is 0." .expr) }}
{{- end }}
{{- end }}
{{- $operator := eq $monitoring.rules "prometheusRule" }}
apiVersion: {{ ternary "monitoring.coreos.com/v1" "v1" $operator }}
kind: {{ ternary "PrometheusRule" "ConfigMap" $operator }}
metadata:
  name: {{ include "lookout.fullname" . }}-rules
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | fromYaml | merge (deepCopy $monitoring.labels) | toYaml | nindent 4 }}
{{- if $operator }}
spec:
  {{- toYaml $file | nindent 2 }}
{{- else }}
data:
  lookout.rules.yaml: |
    {{- toYaml $file | nindent 4 }}
{{- end }}
{{- end }}
