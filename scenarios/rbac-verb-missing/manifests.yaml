apiVersion: v1
kind: ServiceAccount
metadata: { name: syncer }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: syncer }
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: syncer }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: syncer }
subjects:
  - { kind: ServiceAccount, name: syncer }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: syncer }
spec:
  selector:
    matchLabels: { app: syncer }
  template:
    metadata:
      labels: { app: syncer }
    spec:
      terminationGracePeriodSeconds: 1
      serviceAccountName: syncer
      containers:
        - name: syncer
          image: python:3.12-slim
          command:
            - python
            - -uc
            - |
              import json, ssl, sys, urllib.error, urllib.request
              base = '/var/run/secrets/kubernetes.io/serviceaccount/'
              request = urllib.request.Request('https://kubernetes.default.svc/api/v1/namespaces/fleet-ops/configmaps')
              request.add_header('Authorization', 'Bearer ' + open(base + 'token').read())
              try:
                  urllib.request.urlopen(request, context=ssl.create_default_context(cafile=base + 'ca.crt'))
              except urllib.error.HTTPError as error:
                  sys.exit('FATAL initial sync failed: ' + json.load(error)['message'])
