import { describe, expect, test } from 'vitest';
import { subjectOf } from './subject.ts';

/** `Name a=1 b=2` in, `Kind namespace/name` out. */
function subject(text) {
  const [alertname, ...pairs] = text.split(' ');
  const labels = { alertname, ...Object.fromEntries(pairs.map((pair) => pair.split('='))) };
  const target = subjectOf({ fingerprint: '', status: 'firing', labels, annotations: {}, startsAt: '' });
  if (target?.type === 'object') return `${target.kind} ${[target.namespace, target.name].filter(Boolean).join('/')}`;
  return target?.type === 'namespace' ? `namespace ${target.namespace}` : target?.type;
}

const ksm =
  'job=kube-state-metrics service=mon-kube-state-metrics pod=mon-kube-state-metrics-5d-x instance=10.1.0.4:80';
const agent = 'job=node-exporter namespace=mon service=node-exporter pod=node-exporter-x7';
const kubelet = 'job=kubelet service=mon-kubelet node=n1 instance=10.0.0.1:10250';

describe.each([
  ['deployment', 'Deployment'],
  ['statefulset', 'StatefulSet'],
  ['daemonset', 'DaemonSet'],
  ['replicaset', 'ReplicaSet'],
  ['job_name', 'Job'],
  ['cronjob', 'CronJob'],
  ['persistentvolumeclaim', 'PersistentVolumeClaim'],
  ['horizontalpodautoscaler', 'HorizontalPodAutoscaler'],
  ['poddisruptionbudget', 'PodDisruptionBudget'],
  ['resourcequota', 'ResourceQuota'],
  ['ingress', 'Ingress'],
])('the %s label', (label, kind) => {
  test("outranks the exporter's pod and Service", () => {
    expect(subject(`Any ${ksm} namespace=shop ${label}=api`)).toBe(`${kind} shop/api`);
  });
  test("is not looked up in the exporter's namespace", () => {
    expect(subject(`Any ${ksm} namespace=mon exported_namespace=shop ${label}=api`)).toBe(`${kind} shop/api`);
  });
});

test.each([
  [`Any ${ksm} namespace=mon exported_namespace=shop exported_pod=api-1`, 'Pod shop/api-1'],
  [`Any ${ksm} namespace=mon exported_namespace=shop`, 'namespace shop'],
  [`Any ${ksm} namespace=shop`, 'namespace shop'],
  [`Any ${ksm} namespace=mon persistentvolume=pv-1`, 'PersistentVolume pv-1'],
  [`Any ${ksm} namespace=mon node=n1`, 'Node n1'],
  [`Any ${ksm} namespace=mon uid=1`, 'Pod mon/mon-kube-state-metrics-5d-x'],
  [`KubePodCrashLooping ${ksm} namespace=mon`, 'Pod mon/mon-kube-state-metrics-5d-x'],
  ['Any job=kube-state-metrics namespace=mon pod=node-exporter-x7 node=n1', 'Pod mon/node-exporter-x7'],
  ['Any job=kube-state-metrics namespace=kube-system pod=kube-proxy-x', 'Pod kube-system/kube-proxy-x'],
  ['CronJobLate namespace=shop cronjob=sync job_name=sync-1', 'CronJob shop/sync'],
  ['Any namespace=shop cronjob=sync job_name=sync-1', 'Job shop/sync-1'],
  ['Any namespace=shop job=sync', 'namespace shop'],
  ['Any namespace=shop pod=db-0 workload=db workload_type=statefulset', 'StatefulSet shop/db'],
  ['Any namespace=shop pod=a owner_kind=<none> owner_name=<none>', 'Pod shop/a'],

  [`Any ${agent} instance=n1`, 'Node n1'],
  [`Any ${agent} instance=10.0.0.1:9100 node=n1`, 'Node n1'],
  [`Any ${agent} instance=10.0.0.1:9100`, 'Node 10.0.0.1'],
  ['NodeDiskFull namespace=mon pod=node-exporter-x7 instance=n1:9100', 'Node n1'],
  ['NodeJSHeapHigh namespace=shop pod=api-1 node=n1', 'Pod shop/api-1'],
  [`Any ${kubelet} namespace=kube-system`, 'Node n1'],
  [`Any ${kubelet} namespace=shop pod=api-1`, 'Pod shop/api-1'],
  [`Any ${kubelet} namespace=shop persistentvolumeclaim=data`, 'PersistentVolumeClaim shop/data'],
  ['Any job=dcgm-exporter pod=d-1 namespace=gpu exported_pod=train-0 exported_namespace=ml', 'Pod ml/train-0'],
  ['Any job=dcgm-exporter pod=d-1 namespace=gpu Hostname=gpu-3', 'Node gpu-3'],
  ['Any node=n1', 'Node n1'],

  ['TargetDown job=api namespace=shop service=api', 'Service shop/api'],
  ['TargetDown job=node-exporter namespace=mon service=node-exporter', 'Service mon/node-exporter'],
  ['TargetDown job=kube-state-metrics namespace=mon service=kube-state-metrics', 'Service mon/kube-state-metrics'],
  ['TargetDown job=kubelet namespace=kube-system service=mon-kubelet', 'cluster'],
  ['Any job=blackbox namespace=mon pod=blackbox-1 instance=http://api.shop.svc:80/up', 'Service shop/api'],
  ['Any namespace=edge pod=nginx-1 exported_namespace=shop exported_service=api ingress=-', 'Service shop/api'],
  ['Any pod=web-1 destination_service_name=api destination_service_namespace=shop', 'Service shop/api'],

  ['Any namespace=argocd pod=ctl-0 name=shop project=a sync_status=OutOfSync', 'Application.argoproj.io argocd/shop'],
  ['Any namespace=flux exported_namespace=a kind=HelmRelease name=db', 'HelmRelease.helm.toolkit.fluxcd.io a/db'],
  ['Any namespace=a customresource_group=x.io customresource_kind=Queue name=q', 'Queue.x.io a/q'],
  ['Any namespace=shop name=tls issuer_kind=Issuer', 'Certificate.cert-manager.io shop/tls'],
  ['Any namespace=default name=v1beta1.metrics.k8s.io', 'APIService v1beta1.metrics.k8s.io'],
  [`Any ${agent} instance=n1 name=chrony.service`, 'Node n1'],

  ['Any k8s_namespace_name=shop k8s_deployment_name=api k8s_pod_name=api-1', 'Deployment shop/api'],
  ['Any k8s.namespace.name=shop k8s.pod.name=api-1', 'Pod shop/api-1'],
  ['Any kubernetes_namespace=shop kubernetes_pod_name=api-1', 'Pod shop/api-1'],
  ['Any namespace=shop service_name=api', 'Deployment shop/api'],
  ['Any namespace=shop job=api service=api pod=api-1 node=n1', 'Pod shop/api-1'],
  ['Any namespace=shop app=api', 'Deployment shop/api'],
  ['Any service=api', 'Service api'],
  ['Any namespace=shop pod=../secrets/x deployment=', 'namespace shop'],

  ['Any job=apiserver namespace=default service=kubernetes', 'cluster'],
  ['Any job=kube-scheduler namespace=kube-system pod=kube-scheduler-n1', 'cluster'],
  ['Any job=etcd namespace=shop pod=etcd-0', 'Pod shop/etcd-0'],
  ['KubeMemoryOvercommit cluster=prod', 'cluster'],
  ['Watchdog cluster=prod prometheus=mon/k8s', undefined],
  ['Any job=backup instance=db.example.com:9187', undefined],
])('%s is about %s', (labels, expected) => {
  expect(subject(labels)).toBe(expected);
});
