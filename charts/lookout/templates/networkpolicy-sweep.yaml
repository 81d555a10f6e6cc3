{{- /* Needs nothing from the operator, so it does not wait for networkPolicy.enabled. */}}
{{- if .Values.sweep.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "lookout.fullname" . }}-sweep
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "lookout.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ include "lookout.flows.podLabels" (list . "sweep") }}
  policyTypes: [Ingress, Egress]
  egress:
    # The webhook
    - to:
        - podSelector:
            matchLabels: {{ include "lookout.flows.podLabels" (list . "server") }}
      ports: [{ protocol: TCP, port: 8080 }]
    {{- if .Values.networkPolicy.enabled }}
    # DNS
    {{- include "lookout.flows.dns" . | trim | nindent 4 }}
    {{- else }}
    # DNS, wherever this cluster runs it. OpenShift's pods listen on 5353.
    - ports: [{ protocol: UDP, port: 53 }, { protocol: TCP, port: 53 }]
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: openshift-dns
      ports: [{ protocol: UDP, port: 5353 }, { protocol: TCP, port: 5353 }]
    {{- end }}
{{- end }}
