{{/* Refuses values that would install but not work, or would widen what Lookout may do. */}}
{{- define "lookout.checks" -}}
{{- $config := .Values.config | default dict -}}
{{- $server := $config.server | default dict -}}
{{- $postgres := include "lookout.postgres" . -}}
{{- $claim := .Values.persistence -}}

{{- if and $postgres (not (kindIs "map" $config.storage.url)) -}}
{{- fail "config.storage.url must be {file: PATH}, a file with a PostgreSQL URL. Leave it out for the embedded database." -}}
{{- end -}}
{{- if and (gt (int .Values.replicas) 1) (not $postgres) -}}
{{- fail "More than one replica needs PostgreSQL. Set config.storage.url to {file: /secrets/NAME/KEY}, and add NAME to secretMounts." -}}
{{- end -}}
{{- if and $postgres (or $claim.existingClaim $claim.storageClass) -}}
{{- fail "persistence has no effect with config.storage.url. Remove one of them." -}}
{{- end -}}
{{- if and $claim.existingClaim $claim.storageClass -}}
{{- fail "persistence.storageClass has no effect with persistence.existingClaim. Remove one of them." -}}
{{- end -}}

{{- if regexMatch "@|:[^/]*$" .Values.image.repository -}}
{{- fail "image.repository must not hold a tag or digest. Use image.tag or image.digest." -}}
{{- end -}}
{{- if and .Values.image.tag .Values.image.digest -}}
{{- fail "image.tag has no effect with image.digest. Remove one of them." -}}
{{- end -}}
{{- range $label, $_ := .Values.podLabels -}}
{{- if or (hasKey (include "lookout.labels" $ | fromYaml) $label) (eq $label "app.kubernetes.io/component") -}}
{{- fail (printf "podLabels must not set %s, which the chart sets." $label) -}}
{{- end -}}
{{- end -}}

{{- if hasKey $server "listen" -}}
{{- fail "config.server.listen is set by the chart, to port 8080. Remove it." -}}
{{- end -}}
{{- if and .Values.tokens.existingSecret $server.webhookToken $server.apiToken -}}
{{- fail "tokens.existingSecret has no effect when config.server sets both tokens. Remove it." -}}
{{- end -}}
{{- include "lookout.checkConfig" (list . "config" "config" $config) -}}

{{- $own := "" -}}
{{- range $index, $cluster := $config.clusters -}}
{{- if and (kindIs "map" $cluster) (not $cluster.kubeconfig) -}}
{{- if or $cluster.context $own -}}
{{- fail (printf "config.clusters[%d] has no kubeconfig, and the pod's own identity is for one cluster, without a context. Set kubeconfig to /secrets/NAME/KEY, and add NAME to secretMounts." $index) -}}
{{- end -}}
{{- $own = "taken" -}}
{{- end -}}
{{- end -}}

{{- include "lookout.checkRunbooks" . -}}

{{- with .Values.sweep -}}
{{- if .enabled -}}
{{- if not (regexMatch `^(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|[^\s=]+( +\S+){4})$` (.schedule | default "")) -}}
{{- fail "sweep.schedule must have five fields, such as \"0 7 * * *\". The zone goes in sweep.timeZone." -}}
{{- end -}}
{{- if and $server.webhookToken (not .tokenSecret) -}}
{{- fail "The sweep cannot read config.server.webhookToken. Set sweep.tokenSecret to a Secret that has it as webhook-token, or set sweep.enabled to false." -}}
{{- end -}}
{{- if and .tokenSecret (not $server.webhookToken) -}}
{{- fail "sweep.tokenSecret is only for use with config.server.webhookToken. Use tokens.existingSecret instead." -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- range $index, $rule := .Values.rbac.extraRules -}}
{{- include "lookout.checkRule" (list (printf "rbac.extraRules[%d]" $index) $rule) -}}
{{- end -}}
{{- end -}}

{{/* Takes (where, rule). */}}
{{- define "lookout.checkRule" -}}
{{- $where := index . 0 -}}
{{- $rule := index . 1 -}}
{{- if contains "*" (toJson $rule) -}}
{{- fail (printf "%s has a wildcard. Name each group, resource and verb." $where) -}}
{{- end -}}
{{- range without $rule.verbs "get" "list" "watch" -}}
{{- fail (printf "%s has the verb %q. Only get, list and watch are allowed." $where .) -}}
{{- end -}}
{{- range $rule.resources -}}
{{- if regexMatch `(?i)^secrets(/|$)` . -}}
{{- fail (printf "%s names Secrets, which Lookout must not read. Remove them." $where) -}}
{{- end -}}
{{- if contains "/" . -}}
{{- fail (printf "%s names the subresource %q. Lookout needs none but pods/log, which it has. Remove it." $where .) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes (root, where, key, value), and walks the config: no secret in the ConfigMap, no file that is not there. */}}
{{- define "lookout.checkConfig" -}}
{{- $root := index . 0 -}}
{{- $where := index . 1 -}}
{{- $key := index . 2 -}}
{{- $value := index . 3 -}}
{{- if kindIs "map" $value -}}
  {{- range $name, $item := $value -}}
  {{- include "lookout.checkConfig" (list $root (printf "%s.%s" $where $name) $name $item) -}}
  {{- end -}}
{{- else if kindIs "slice" $value -}}
  {{- range $index, $item := $value -}}
  {{- include "lookout.checkConfig" (list $root (printf "%s[%d]" $where $index) $key $item) -}}
  {{- end -}}
{{- else if $value -}}
  {{- $text := toString $value -}}
  {{- if or (regexMatch `(?i)(token|password|secret|api-?key|authorization)$` $key) (regexMatch `^\w+://[^/@\s]*:[^/@\s]+@` $text) -}}
    {{- fail (printf "%s would put a secret in a ConfigMap. Give the secret as {file: /secrets/NAME/KEY}, and add NAME to secretMounts." $where) -}}
  {{- else if regexMatch `(^|[^$])\$\{\w+\}` $text -}}
    {{- fail (printf "%s uses a variable, but the chart sets none. Write the value, or {file: PATH} for a secret." $where) -}}
  {{- else if has $key (list "file" "caFile" "kubeconfig") -}}
    {{- include "lookout.checkFile" (list $root $where $text) -}}
  {{- else if and (eq $where "config.telemetry.auditLog") (not (regexMatch (ternary "^/(tmp|dev)/" "^/(data|tmp|dev)/" (not (empty (include "lookout.postgres" $root)))) $text)) -}}
    {{- fail "config.telemetry.auditLog is not on a writable volume. Put it under /tmp, or under /data with the embedded database." -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes (root, where, path). With pod annotations, an injector may supply a path that the chart does not know. */}}
{{- define "lookout.checkFile" -}}
{{- $values := (index . 0).Values -}}
{{- $where := index . 1 -}}
{{- $path := index . 2 -}}
{{- if regexMatch `^/secrets/[^/]+/[^/]+$` $path -}}
  {{- if not (has (dir $path | base) ($values.secretMounts | default list)) -}}
  {{- fail (printf "%s is in the Secret %q, which is not mounted. Add it to secretMounts." $where (dir $path | base)) -}}
  {{- end -}}
{{- else if or (hasPrefix "/secrets/" $path) (not (isAbs $path)) (not (or $values.podAnnotations (regexMatch "^/(var/run/secrets|etc/ssl|tokens)/" $path))) -}}
  {{- fail (printf "%s names a file that nothing provides. Use /secrets/NAME/KEY with secretMounts, or have podAnnotations inject it." $where) -}}
{{- end -}}
{{- end -}}
