{{/*
What a URL and its flow must share: HOST:PORT, without the credentials and path, which may be secret.
Empty for one that stays in the pod. A file's path stands for itself.
*/}}
{{- define "lookout.flows.address" -}}
{{- $text := toString . | trim -}}
{{- $scheme := regexFind "^[A-Za-z][A-Za-z0-9+.-]*://" $text -}}
{{- $host := regexReplaceAll "^.*@" (regexFind "^[^/?#]*" (trimPrefix $scheme $text)) "" -}}
{{- if not $scheme -}}
  {{- $text -}}
{{- else if not (regexMatch `^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$` (lower $host)) -}}
  {{- $usual := ternary 80 443 (has (lower $scheme) (list "http://" "ws://")) -}}
  {{- lower $host }}{{ if not (regexMatch `:\d+$` $host) }}:{{ $usual }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* Fills .found with the address of each `url` and `kubeconfig` under .value, by its path. */}}
{{- define "lookout.flows.collect" -}}
{{- if kindIs "slice" .value -}}
  {{- range $index, $item := .value -}}
    {{- include "lookout.flows.collect" (dict "value" $item "path" (printf "%s[%d]" $.path $index) "found" $.found) -}}
  {{- end -}}
{{- else if kindIs "map" .value -}}
  {{- /* The keys of headers, label sets, environments and tool rules are the user's own words. */ -}}
  {{- range $key, $item := omit .value "headers" "ignore" "match" "labels" "env" "tools" -}}
    {{- $path := printf "%s.%s" $.path $key -}}
    {{- if and $item (has $key (list "url" "kubeconfig")) -}}
      {{- /* A repository in a folder needs no flow. */ -}}
      {{- if and (hasPrefix "config.repositories" $path) (kindIs "string" $item) (regexMatch `^[^:$]*$` (toString $item)) }}{{ $item = "" }}{{ end -}}
      {{- if kindIs "map" $item }}{{ $item = $item.file }}{{ end -}}
      {{- with include "lookout.flows.address" $item }}{{ $_ := set $.found $path . }}{{ end -}}
    {{- else -}}
      {{- include "lookout.flows.collect" (dict "value" $item "path" $path "found" $.found) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Fails unless .flow names exactly one kind of peer, in full. .ways lists the kinds for the message. */}}
{{- define "lookout.flows.checkPeer" -}}
{{- $flow := .flow -}}
{{- if ne 1 (len (compact (list (or $flow.namespace $flow.podLabels) $flow.cidrs $flow.fqdn))) -}}
  {{- fail (printf "networkPolicy.%s needs exactly one of: %s." .path (.ways | default "namespace with podLabels, or cidrs")) -}}
{{- else if and $flow.podLabels (not $flow.namespace) -}}
  {{- fail (printf "networkPolicy.%s has podLabels but no namespace. Add the namespace of those pods." .path) -}}
{{- else if and $flow.namespace (not $flow.podLabels) -}}
  {{- fail (printf "networkPolicy.%s has a namespace but no podLabels. Find them with: kubectl -n %s get pods --show-labels" .path $flow.namespace) -}}
{{- end -}}
{{- end -}}

{{- define "lookout.flows.checkEgress" -}}
{{- $flow := .flow -}}
{{- $address := include "lookout.flows.address" ($flow.url | default "") -}}
{{- include "lookout.flows.checkPeer" (dict "flow" $flow "path" .path "ways" "namespace with podLabels, cidrs, or fqdn") -}}
{{- if not $flow.port -}}
  {{- fail (printf "networkPolicy.%s has no port. For pods it is the container's port (the Service's targetPort), not the Service's." .path) -}}
{{- else if and $flow.namespace (not $flow.ingressRule) -}}
  {{- fail (printf "networkPolicy.%s has no ingressRule. The first ingress policy on a pod cuts off its other clients, so choose: none (add no policy in %s), join (a policy already isolates these pods: admit Lookout too) or isolate (admit Lookout, even if that shuts others out)." .path $flow.namespace) -}}
{{- else if and $flow.ingressRule (not $flow.namespace) -}}
  {{- fail (printf "networkPolicy.%s has an ingressRule, which is only for pods. Remove it." .path) -}}
{{- else if and $flow.fqdn (not .cilium) -}}
  {{- fail (printf "networkPolicy.%s has an fqdn, which a NetworkPolicy cannot match. Give cidrs, or set networkPolicy.cilium." .path) -}}
{{- else if and $flow.fqdn (regexMatch `^[^/$]+:\d+$` $address) (ne $address (printf "%s:%d" (lower $flow.fqdn) (int $flow.port))) -}}
  {{- fail (printf "networkPolicy.%s opens %s:%d, but its url leads to %s. Make them agree." .path $flow.fqdn (int $flow.port) $address) -}}
{{- end -}}
{{- end -}}

{{/* Fails unless the flows are whole, and cover what the rest of the values ask for. */}}
{{- define "lookout.flows.check" -}}
{{- $policy := .Values.networkPolicy -}}
{{- $api := $policy.apiServer -}}
{{- if and (or $api.cidrs $api.port (not $policy.cilium)) (not (and $api.cidrs $api.port)) -}}
  {{- fail "networkPolicy.apiServer needs cidrs and port, which are those behind the Service. Find them with: kubectl -n default get endpointslice kubernetes" -}}
{{- else if not $policy.dns -}}
  {{- fail "networkPolicy.dns is empty, so no name would resolve. Give the namespace and podLabels of the cluster's DNS, or its cidrs." -}}
{{- else if not $policy.ingress -}}
  {{- fail "networkPolicy.ingress is empty, so no alert could arrive. Add networkPolicy.ingress.alertmanager with its namespace and podLabels." -}}
{{- else if and .Values.monitoring.serviceMonitor (not $policy.ingress.scraper) -}}
  {{- fail "monitoring.serviceMonitor is on, but Prometheus could not scrape. Add networkPolicy.ingress.scraper with its namespace and podLabels." -}}
{{- else if and (include "lookout.postgres" .) (not $policy.egress.postgres) -}}
  {{- fail "The database is PostgreSQL, which no flow opens. Add one named networkPolicy.egress.postgres." -}}
{{- end -}}
{{- range $index, $flow := $policy.dns -}}
  {{- include "lookout.flows.checkPeer" (dict "flow" $flow "path" (printf "dns[%d]" $index)) -}}
{{- end -}}
{{- range $name, $flow := $policy.ingress -}}
  {{- include "lookout.flows.checkPeer" (dict "flow" $flow "path" (print "ingress." $name)) -}}
{{- end -}}
{{- $wanted := dict -}}
{{- include "lookout.flows.collect" (dict "value" (omit (.Values.config | default dict) "storage" "links") "path" "config" "found" $wanted) -}}
{{- $model := get (.Values.config | default dict) "model" | default dict -}}
{{- $hosts := dict "openai" "api.openai.com" "anthropic" "api.anthropic.com" "google" "generativelanguage.googleapis.com" -}}
{{- with and (not $model.url) (get $hosts (lower ($model.provider | default ""))) -}}
  {{- $_ := set $wanted "config.model.provider" (print . ":443") -}}
{{- end -}}
{{- range $index, $entry := get (.Values.config | default dict) "notify" | default list -}}
  {{- if and (kindIs "map" $entry) (eq (lower (toString $entry.type)) "slack") (not $entry.url) -}}
    {{- $_ := set $wanted (printf "config.notify[%d].type" $index) "slack.com:443" -}}
    {{- if $entry.users -}}
      {{- $_ := set $wanted (printf "config.notify[%d].users (Socket Mode)" $index) "wss-primary.slack.com:443" -}}
      {{- $_ := set $wanted (printf "config.notify[%d].users (Socket Mode's fallback)" $index) "wss-backup.slack.com:443" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range $index, $entry := get (.Values.config | default dict) "repositories" | default list -}}
  {{- $forge := $entry.forge | default dict -}}
  {{- /* Any other forge has its API at the repository's own address. */ -}}
  {{- if and (eq (lower (toString $forge.type)) "github") (not $forge.url) -}}
    {{- $address := include "lookout.flows.address" ($entry.url | default "") | trimPrefix "www." -}}
    {{- if eq $address "github.com:443" -}}
      {{- $_ := set $wanted (printf "config.repositories[%d].forge.type" $index) (print "api." $address) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $notion := get (get (.Values.config | default dict) "postmortems" | default dict) "notion" -}}
{{- if and $notion (not $notion.url) -}}
  {{- $_ := set $wanted "config.postmortems.notion" "api.notion.com:443" -}}
{{- end -}}
{{- $opened := dict -}}
{{- range $name, $flow := $policy.egress -}}
  {{- include "lookout.flows.checkEgress" (dict "flow" $flow "path" (print "egress." $name) "cilium" $policy.cilium) -}}
  {{- with include "lookout.flows.address" ($flow.url | default "") }}{{ $_ := set $opened . $name }}{{ end -}}
{{- end -}}
{{- range $path, $address := $wanted -}}
  {{- if not (hasKey $opened $address) -}}
    {{- fail (printf "%s leads to %s, which no flow opens. Add a flow with that url under networkPolicy.egress." $path $address) -}}
  {{- end -}}
{{- end -}}
{{- range $address, $name := $opened -}}
  {{- if not (has $address (values $wanted)) -}}
    {{- fail (printf "networkPolicy.egress.%s is for %s, which config does not use. Remove the flow, or its url." $name $address) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Non-empty if the label selector .selector matches .labels. */}}
{{- define "lookout.flows.selects" -}}
{{- $matches := true -}}
{{- range $key, $value := .selector.matchLabels -}}
  {{- $matches = and $matches (hasKey $.labels $key) (eq (get $.labels $key) $value) -}}
{{- end -}}
{{- range .selector.matchExpressions -}}
  {{- $found := and (hasKey $.labels .key) (or (not .values) (has (get $.labels .key) .values)) -}}
  {{- $matches = and $matches (eq $found (has .operator (list "In" "Exists"))) -}}
{{- end -}}
{{- if $matches }}yes{{ end -}}
{{- end -}}

{{/* Fails if a policy for .flow would be the first to isolate a pod. Without a cluster, `lookup` finds no pods. */}}
{{- define "lookout.flows.checkJoin" -}}
{{- $policies := (lookup "networking.k8s.io/v1" "NetworkPolicy" .flow.namespace "").items -}}
{{- range $pod := (lookup "v1" "Pod" .flow.namespace "").items -}}
  {{- $labels := $pod.metadata.labels | default dict -}}
  {{- $open := include "lookout.flows.selects" (dict "selector" (dict "matchLabels" $.flow.podLabels) "labels" $labels) -}}
  {{- range $policies -}}
    {{- if and $open (has "Ingress" .spec.policyTypes) (include "lookout.flows.selects" (dict "selector" .spec.podSelector "labels" $labels)) -}}
      {{- $open = "" -}}
    {{- end -}}
  {{- end -}}
  {{- if $open -}}
    {{- fail (printf "networkPolicy.egress.%s has ingressRule: join, but no NetworkPolicy isolates pod %s/%s, so a new one would cut off its other clients. Use none, or isolate if another kind of policy already does." $.name $.flow.namespace $pod.metadata.name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
