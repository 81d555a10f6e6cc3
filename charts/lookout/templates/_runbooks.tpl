{{/* The name of the ConfigMap that holds the runbooks. Empty when there are none. */}}
{{- define "lookout.runbooksConfigMap" -}}
{{- with .Values.runbooks -}}
{{- if .enabled }}{{ .existingConfigMap | default (printf "%s-runbooks" (include "lookout.fullname" $)) }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* Refuses a set that would install and then match nothing. */}}
{{- define "lookout.checkRunbooks" -}}
{{- $runbooks := .Values.runbooks | default dict -}}
{{- if hasKey (.Values.config | default dict) "runbooks" -}}
{{- fail "config.runbooks names a folder that nothing mounts. Remove it, and set runbooks.enabled with runbooks.files or runbooks.existingConfigMap." -}}
{{- end -}}
{{- if and (not $runbooks.enabled) (or $runbooks.files $runbooks.existingConfigMap $runbooks.commit) -}}
{{- fail "runbooks is configured but not enabled. Set runbooks.enabled to true, or remove its other values." -}}
{{- end -}}
{{- if and $runbooks.enabled (not (or $runbooks.files $runbooks.existingConfigMap)) -}}
{{- fail "runbooks.enabled is set, but there are no runbooks. Set runbooks.files or runbooks.existingConfigMap." -}}
{{- end -}}
{{- if and $runbooks.files $runbooks.existingConfigMap -}}
{{- fail "runbooks.files has no effect with runbooks.existingConfigMap. Remove one of them." -}}
{{- end -}}
{{- range $name, $text := $runbooks.files -}}
{{- if not (regexMatch `^\w[-\w.]*\.(?i:md|markdown|mdx)$` $name) -}}
{{- fail (printf "runbooks.files has %q. Use a name such as KubeJobFailed.md, with no folder or space." $name) -}}
{{- else if not (trim $text) -}}
{{- fail (printf "The runbook %s is empty. Write it, or remove it from runbooks.files." $name) -}}
{{- else if gt (len $text) 8192 -}}
{{- fail (printf "The runbook %s is past the cap of 8 KiB. Shorten or split it." $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
