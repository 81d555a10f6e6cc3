apiVersion: apps/v1
kind: Deployment
metadata: { name: surveys }
spec:
  replicas: 1
  selector: { matchLabels: { app: surveys } }
  template:
    metadata: { labels: { app: surveys } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: surveys
          image: busybox:1.36
          command: [sh, -c, echo "started"; exec httpd -f -p 8080]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: pinned-images }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
  validations:
    - expression: object.spec.containers.all(c, !c.image.endsWith(':stable'))
      message: images must be pinned to a version
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: pinned-images-research }
spec:
  policyName: pinned-images
  validationActions: [Deny]
  matchResources: { namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: user-research } } }
