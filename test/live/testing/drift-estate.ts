export const password = ['tr0ub4dor', 'horse', '91'].join('-');

/** Manifests that lean on the server's defaults and normal forms. None of them starts a pod. */
export function estate(name) {
  const metadata = `metadata: {name: "${name}", creationTimestamp: null, labels: {}}`;
  const selector = `selector: {matchLabels: {app: "${name}"}}`;
  const template = (more = '') => `template:
    metadata: {labels: {app: "${name}"}, annotations: {}}
    spec:
      nodeSelector: {lookout.example/none: "true"}
      hostNetwork: false
      securityContext: {}
      tolerations: [{operator: Exists, key: a}, {key: b, value: ""}]
      volumes: [{name: scratch, emptyDir: {sizeLimit: 1024Mi}}, {name: map, configMap: {name: m, defaultMode: 0644}}]
      ${more}
      containers:
        - name: web
          image: web:1
          imagePullPolicy: ""
          args: []
          ports: [{containerPort: 53, name: tcp}, {containerPort: 53, name: udp, protocol: UDP}]
          env:
            - {name: EMPTY, value: ""}
            - {name: DB_PASSWORD, value: ${password}}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          resources: {limits: {cpu: 1, memory: 1024Mi}, requests: {cpu: 0.5, memory: 0.5Gi}}
          readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0, timeoutSeconds: 0}
          volumeMounts: [{name: scratch, mountPath: /scratch, readOnly: false}]
          securityContext: {allowPrivilegeEscalation: false, runAsUser: 0}`;
  const documents = [
    ['apps/v1 Deployment', `spec:\n  replicas: 0\n  strategy: {}\n  ${selector}\n  ${template()}\nstatus: {}`],
    ['apps/v1 DaemonSet', `spec:\n  ${selector}\n  ${template()}`],
    [
      'apps/v1 StatefulSet',
      `spec:\n  replicas: 0\n  ${selector}\n  ${template()}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]`,
    ],
    ['batch/v1 Job', `spec:\n  suspend: true\n  ${template('restartPolicy: Never')}`],
    [
      'batch/v1 CronJob',
      `spec:\n  schedule: "0 0 29 2 *"\n  suspend: true\n  jobTemplate:\n   spec:\n    ${template('restartPolicy: Never').replaceAll('\n', '\n  ')}`,
    ],
    [
      'v1 Service',
      `spec: {type: NodePort, clusterIP: "", selector: {app: x}, ports: [{name: a, port: 80}, {name: b, port: 81, targetPort: tcp}]}`,
    ],
    [
      'v1 ConfigMap',
      `data: {empty: "", url: "postgres://app:${password}@db/app", file: "a\\nb\\n"}\nbinaryData: {raw: AAEC}`,
    ],
    ['v1 ServiceAccount', 'automountServiceAccountToken: false'],
    [
      'v1 PersistentVolumeClaim',
      'spec: {storageClassName: none, accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}',
    ],
    ['v1 ResourceQuota', 'spec: {hard: {pods: 1000, requests.storage: 1024Gi}}'],
    ['v1 LimitRange', 'spec: {limits: [{type: Container, max: {cpu: 8000m}}]}'],
    ['policy/v1 PodDisruptionBudget', `spec: {maxUnavailable: 0, ${selector}}`],
    [
      'autoscaling/v1 HorizontalPodAutoscaler',
      'spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 50, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}}',
    ],
    [
      'networking.k8s.io/v1 NetworkPolicy',
      'spec: {podSelector: {}, ingress: [{}, {ports: [{port: 80}], from: [{podSelector: {}}]}]}',
    ],
    [
      'networking.k8s.io/v1 Ingress',
      'spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}',
    ],
    [
      'rbac.authorization.k8s.io/v1 Role',
      'rules: [{apiGroups: [""], resources: [pods], verbs: [list, get], resourceNames: []}]',
    ],
    [
      'rbac.authorization.k8s.io/v1 RoleBinding',
      `roleRef: {kind: Role, name: "${name}", apiGroup: ""}\nsubjects: [{kind: ServiceAccount, name: a, apiGroup: ""}, {kind: Group, name: b}]`,
    ],
  ];
  return documents
    .map(([type, body]) => `apiVersion: ${type.replace(' ', '\nkind: ')}\n${metadata}\n${body}\n`)
    .join('---\n');
}
