{{/* At most 46 characters, since a CronJob's name has 52 and takes "-sweep". */}}
{{- define "lookout.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-lookout" .Release.Name) (contains "lookout" .Release.Name) -}}
{{- if gt (len $name) 46 -}}
{{- $name = printf "%s-%s" (trunc 37 $name) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- replace "." "-" $name -}}
{{- end -}}

{{/* For objects outside the release's namespace, where two releases of one name would collide. */}}
{{- define "lookout.globalName" -}}
{{ include "lookout.fullname" . }}.{{ .Release.Namespace }}
{{- end -}}

{{/* Every pod of the release. Add app.kubernetes.io/component, server or sweep, to choose. */}}
{{- define "lookout.selectorLabels" -}}
app.kubernetes.io/name: lookout
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "lookout.labels" -}}
{{ include "lookout.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- end -}}

{{- define "lookout.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end -}}

{{- define "lookout.url" -}}
http://{{ include "lookout.fullname" . }}.{{ .Release.Namespace }}.svc:8080
{{- end -}}

{{/* Not empty when the database is PostgreSQL. */}}
{{- define "lookout.postgres" -}}
{{- if dig "storage" "url" "" (.Values.config | default dict) }}true{{ end -}}
{{- end -}}

{{- define "lookout.tokenSecret" -}}
{{ .Values.tokens.existingSecret | default (printf "%s-tokens" (include "lookout.fullname" .)) }}
{{- end -}}

{{/* The keys of the token Secret that are in use, as a JSON object from config key to Secret key. */}}
{{- define "lookout.tokenKeys" -}}
{{- $keys := dict -}}
{{- range $setting, $key := dict "webhookToken" "webhook-token" "apiToken" "api-token" -}}
{{- if not (dig "server" $setting "" ($.Values.config | default dict)) }}{{ $_ := set $keys $setting $key }}{{ end -}}
{{- end -}}
{{- toJson $keys -}}
{{- end -}}

{{/* lookout.yaml: the config value over what the chart sets. */}}
{{- define "lookout.config" -}}
{{- $config := deepCopy (.Values.config | default dict) -}}
{{- $server := $config.server | default dict -}}
{{- $_ := set $server "listen" ":8080" -}}
{{- if not (hasKey $server "requireReadOnlyIdentity") }}{{ $_ := set $server "requireReadOnlyIdentity" true }}{{ end -}}
{{- range $setting, $key := include "lookout.tokenKeys" . | fromJson -}}
{{- $_ := set $server $setting (dict "file" (printf "/tokens/%s" $key)) -}}
{{- end -}}
{{- $storage := $config.storage | default dict -}}
{{- if not $storage.url }}{{ $_ := set $storage "url" "sqlite:/data/lookout.db" }}{{ end -}}
{{- $_ := set $config "server" $server -}}
{{- $_ := set $config "storage" $storage -}}
{{- with include "lookout.runbooksConfigMap" . -}}
{{- $runbooks := dict "dir" "/runbooks" -}}
{{- with $.Values.runbooks.commit }}{{ $_ := set $runbooks "commit" . }}{{ end -}}
{{- $_ := set $config "runbooks" $runbooks -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{/* What the server's and the sweep's pod specs share. */}}
{{- define "lookout.podSpec" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAs }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  fsGroup: {{ int64 . }}
  {{- end }}
  seccompProfile: { type: RuntimeDefault }
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end -}}

{{/* What their containers share. */}}
{{- define "lookout.container" -}}
image: {{ include "lookout.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* The part of alertmanager.yml that sends Lookout a copy of each alert. */}}
{{- define "lookout.alertmanagerRoute" -}}
route:
  routes:
    - receiver: lookout
      matchers: ['lookout!="self"']
      group_by: [namespace, alertname]
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 4h
      continue: true
    # Your own routes go here. The last one keeps your default receiver in use.
    - matchers: []
receivers:
  - name: lookout
    webhook_configs:
      - url: {{ include "lookout.url" . }}/webhook/alertmanager
        send_resolved: true
        http_config:
          authorization:
            credentials_file: /etc/alertmanager/secrets/lookout/webhook-token
{{- end -}}
