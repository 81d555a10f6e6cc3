{{- if .Values.sweep.enabled }}
{{- $alerts := list }}
{{- range .Values.rbac.namespaces | default (list "") }}
{{- $labels := dict "alertname" "ScheduledHealthSweep" "severity" "info" }}
{{- with . }}{{ $_ := set $labels "sweep_namespace" . }}{{ end }}
{{- $alerts = append $alerts (dict "status" "firing" "labels" $labels) }}
{{- end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "lookout.fullname" . }}-sweep
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
    app.kubernetes.io/component: sweep
spec:
  schedule: {{ quote .Values.sweep.schedule }}
  {{- with .Values.sweep.timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  suspend: {{ eq (int .Values.replicas) 0 }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 300
      template:
        metadata:
          labels:
            {{- include "lookout.labels" . | nindent 12 }}
            app.kubernetes.io/component: sweep
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          {{- include "lookout.podSpec" . | nindent 10 }}
          containers:
            - name: sweep
              {{- include "lookout.container" . | nindent 14 }}
              command:
                - node
                - --input-type=module
                - --eval
                - |
                  {{- .Files.Get "scripts/sweep.mjs" | trim | nindent 18 }}
              env:
                - name: WEBHOOK_URL
                  value: {{ include "lookout.url" . }}/webhook/alertmanager
                - name: TOKEN_FILE
                  value: /tokens/webhook-token
                - name: BODY
                  value: {{ dict "alerts" $alerts | toJson | quote }}
                - name: JOB_NAME
                  valueFrom:
                    fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/job-name']" }
              resources:
                requests: { cpu: 10m, memory: 64Mi }
                limits: { memory: 128Mi }
              volumeMounts:
                - { name: token, mountPath: /tokens, readOnly: true }
          volumes:
            - name: token
              secret:
                secretName: {{ .Values.sweep.tokenSecret | default (include "lookout.tokenSecret" .) | quote }}
                defaultMode: 288 # 0440
                items:
                  - { key: webhook-token, path: webhook-token }
{{- end }}
