{{- $name := include "lookout.fullname" . }}
{{- $postgres := include "lookout.postgres" . }}
{{- $tokens := include "lookout.tokenKeys" . | fromJson }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
    app.kubernetes.io/component: server
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "lookout.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        {{- include "lookout.labels" . | nindent 8 }}
        app.kubernetes.io/component: server
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/config: {{ include "lookout.config" . | sha256sum | quote }}
        {{- /* The identity is checked at start, so a change of roles restarts the server too. */}}
        checksum/rbac: {{ toJson .Values.rbac | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: true
      {{- include "lookout.podSpec" . | nindent 6 }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "lookout.selectorLabels" . | nindent 14 }}
              app.kubernetes.io/component: server
      {{- end }}
      containers:
        - name: lookout
          {{- include "lookout.container" . | nindent 10 }}
          command: [node, /app/dist/cli.js]
          args: [serve]
          {{- /* Commands run with kubectl exec find lookout.yaml here too. */}}
          workingDir: /etc/lookout
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - { name: config, mountPath: /etc/lookout, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if include "lookout.runbooksConfigMap" . }}
            - { name: runbooks, mountPath: /runbooks, readOnly: true }
            {{- end }}
            {{- if $tokens }}
            - { name: tokens, mountPath: /tokens, readOnly: true }
            {{- end }}
            {{- if not $postgres }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- range $index, $secret := .Values.secretMounts }}
            - { name: secret-{{ $index }}, mountPath: /secrets/{{ $secret }}, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
        - name: tmp
          {{- /* Git mirrors are kept here, and a pod that passes the limit is evicted. */}}
          emptyDir: { sizeLimit: {{ if (.Values.config | default dict).repositories }}2Gi{{ else }}256Mi{{ end }} }
        {{- with include "lookout.runbooksConfigMap" . }}
        - name: runbooks
          configMap: { name: {{ quote . }} }
        {{- end }}
        {{- if $tokens }}
        - name: tokens
          secret:
            secretName: {{ include "lookout.tokenSecret" . | quote }}
            defaultMode: 288 # 0440
            items:
              {{- range $tokens }}
              - { key: {{ . }}, path: {{ . }} }
              {{- end }}
        {{- end }}
        {{- if not $postgres }}
        - name: data
          persistentVolumeClaim: { claimName: {{ .Values.persistence.existingClaim | default $name | quote }} }
        {{- end }}
        {{- range $index, $secret := .Values.secretMounts }}
        - name: secret-{{ $index }}
          secret: { secretName: {{ quote $secret }}, defaultMode: 288 }
        {{- end }}
