apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: travel-inspector }
webhooks:
  - name: pods.inspector.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2
    namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: travel } }
    rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
    clientConfig: { service: { namespace: travel-platform, name: inspector, path: /validate } }
