import type { Alert } from './alerts.ts';
import { builtInKinds, matchKind } from './kinds.ts';
import type { Target } from './request.ts';
import { asName, readLabels, type SubjectLabels } from './subject-labels.ts';

type Rule = (labels: SubjectLabels) => Target | undefined;

/** Labels that a metric has only when it is about such an object, the most specific first. */
const objectLabels: [kind: string, ...labels: string[]][] = [
  ['HorizontalPodAutoscaler', 'horizontalpodautoscaler', 'hpa'],
  ['PodDisruptionBudget', 'poddisruptionbudget'],
  ['ResourceQuota', 'resourcequota'],
  ['PersistentVolumeClaim', 'persistentvolumeclaim', 'pvc'],
  ['PersistentVolume', 'persistentvolume'],
  ['Job', 'job_name', 'k8s_job_name', 'kube_job'],
  ['CronJob', 'cronjob'],
  ['Deployment', 'deployment'],
  ['StatefulSet', 'statefulset'],
  ['DaemonSet', 'daemonset'],
  ['ReplicaSet', 'replicaset'],
  ['ReplicationController', 'replicationcontroller'],
  ['Ingress', 'ingress'],
];

const fluxGroups = new Map([
  ['Kustomization', 'kustomize.toolkit.fluxcd.io'],
  ['HelmRelease', 'helm.toolkit.fluxcd.io'],
  ...['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Bucket'].map(
    (kind) => [kind, 'source.toolkit.fluxcd.io'] as const,
  ),
]);

const controlPlaneJob = /(^|-)(apiservers?|kube-(scheduler|controller-manager|proxy))$|^(kube-)?etcd$/;
const controlPlaneNamespace = /^(default|kube-system|openshift-.*)$/;
const nodeAgent = /node[-_]?(exporter|problem-detector)|dcgm-exporter|^node$/;
const kubelet = /(^|-)(kubelet|cadvisor)$|^kubernetes-nodes$/;
/** Programs whose metrics describe other things than themselves. */
const observer = /kube-state-metrics|blackbox|snmp|ipmi|pushgateway|event-exporter/;
/** Programs that ask another machine, whose address is then the `instance`. */
const prober = /blackbox|snmp|ipmi/;
const namedForNode = /^(Kube(rnetes)?)?Node(?!js|JS|Js)|^Kubelet/;
const namedForPod = /Pod|Container/;
const namedForScrape = /Target|Scrape|^KubeStateMetrics|(Exporter|Instance)Down/;

function object(kind: string, name: string | undefined, namespace?: string): Target | undefined {
  if (!name) return undefined;
  const namespaced = matchKind(kind, builtInKinds)?.namespaced ?? true;
  return namespace && namespaced ? { type: 'object', kind, name, namespace } : { type: 'object', kind, name };
}

function scrapedFrom(labels: SubjectLabels, program: RegExp): boolean {
  return labels.scraper.some((name) => program.test(name));
}

/** `instance` without its scheme, port and path. */
function hostOf(labels: SubjectLabels): string | undefined {
  return asName(/^(?:\w+:\/\/)?([\w.-]+)(?::\d+)?(?:\/|$)/.exec(labels.text('instance') ?? '')?.[1]?.toLowerCase());
}

/** Argo CD, Flux, cert-manager and the API aggregator put the object in `name`, and say in other labels what it is. */
function namedResource(labels: SubjectLabels): Target | undefined {
  const name = labels.name('name');
  if (!name) return undefined;
  const kind = labels.text('customresource_kind') ?? labels.text('kind') ?? '';
  const group = labels.name('customresource_group') ?? fluxGroups.get(kind);
  if (group && /^\w+$/.test(kind)) return object(`${kind}.${group}`, name, labels.namespace);
  const argo = ['sync_status', 'dest_server', 'dest_namespace'].some(labels.text);
  if (argo || (labels.text('project') && (labels.text('health_status') || /^Argo/i.test(labels.alertname))))
    return object('Application.argoproj.io', name, labels.namespace);
  if (labels.text('issuer_kind')) return object('Certificate.cert-manager.io', name, labels.namespace);
  if (/^v\d+((alpha|beta)\d+)?\.[a-z]/.test(name)) return object('APIService', name);
  const builtIn = matchKind(kind, builtInKinds);
  return builtIn && object(builtIn.kind, name, labels.namespace);
}

function labelledObject(labels: SubjectLabels): Target | undefined {
  const found = objectLabels.flatMap(([kind, ...names]) => {
    const name = labels.name(...names);
    return name ? [{ kind, name }] : [];
  });
  // With several, the longest kind in the alert's name decides: "CronJobLate" is not about the Job.
  const hinted = found.filter(({ kind }) => labels.alertname.includes(kind));
  const best = hinted.sort((a, b) => b.kind.length - a.kind.length)[0] ?? found[0];
  return best && object(best.kind, best.name, labels.namespace);
}

/** The owner that kube-prometheus's recording rules, kube-state-metrics or Istio attach. */
function owningWorkload(labels: SubjectLabels): Target | undefined {
  const pairs = [
    ['workload_type', 'workload'],
    ['owner_kind', 'owner_name'],
  ] as const;
  for (const [kindLabel, nameLabel] of pairs) {
    const kind = matchKind(labels.text(kindLabel) ?? '', builtInKinds);
    const target = kind?.namespaced && object(kind.kind, labels.name(nameLabel), labels.namespace);
    if (target) return target;
  }
  const namespace = labels.name('destination_service_namespace', 'destination_workload_namespace');
  return (
    object('Service', labels.name('destination_service_name'), namespace) ??
    object('Deployment', labels.name('destination_workload'), namespace)
  );
}

function controlPlane(labels: SubjectLabels): Target | undefined {
  const inPlace = controlPlaneNamespace.test(labels.namespace ?? 'default');
  return inPlace && controlPlaneJob.test(labels.text('job') ?? '') ? { type: 'cluster' } : undefined;
}

/** The pod, unless it merely served the metric. */
function pod(labels: SubjectLabels): Target | undefined {
  const name = labels.name('pod');
  if (!name) return undefined;
  const aboutPod = labels.text('exported_pod') || labels.text('uid') || namedForPod.test(labels.alertname);
  const servedIt =
    scrapedFrom(labels, nodeAgent) ||
    (namedForNode.test(labels.alertname) && (labels.name('node') || nodeAgent.test(name))) ||
    (observer.test(name) && scrapedFrom(labels, observer) && !namedForScrape.test(labels.alertname));
  return servedIt && !aboutPod ? undefined : object('Pod', name, labels.namespace);
}

/** The name is the node's address when that is all the alert has. */
function node(labels: SubjectLabels): Target | undefined {
  const onNode = scrapedFrom(labels, nodeAgent) || scrapedFrom(labels, kubelet);
  if (onNode || namedForNode.test(labels.alertname)) {
    // Any other program's `instance` is its own address.
    const host = scrapedFrom(labels, observer) ? undefined : (labels.name('nodename', 'hostname') ?? hostOf(labels));
    return object('Node', labels.name('node') ?? host);
  }
  return scrapedFrom(labels, /kube-state-metrics/) ? object('Node', labels.name('node')) : undefined;
}

/** A probe's `instance` is the address that it tried. */
function probedService(labels: SubjectLabels): Target | undefined {
  const [, name, namespace] = /([^.]+)\.([^.]+)\.svc(\.|$)/.exec(hostOf(labels) ?? '') ?? [];
  return object('Service', name, namespace);
}

function application(labels: SubjectLabels): Target | undefined {
  const isSubject = (name: string | undefined): boolean =>
    !!name && !kubelet.test(name) && (!observer.test(name) || namedForScrape.test(labels.alertname));
  const service = labels.name('service');
  if (isSubject(service)) return object('Service', service, labels.namespace);
  // These name a program and no kind. Most programs are Deployments of the same name.
  const app = labels.name('workload', 'app_kubernetes_io_name', 'app', 'k8s_app', 'service_name');
  return isSubject(app) ? object('Deployment', app, labels.namespace) : undefined;
}

function widerScope(labels: SubjectLabels): Target | undefined {
  const { namespace, alertname } = labels;
  // Here the namespace is that of the kubelets' Service.
  if (kubelet.test(labels.text('service') ?? '') && namespace === 'kube-system') return { type: 'cluster' };
  // And here that of the prober.
  if (scrapedFrom(labels, prober) && labels.text('instance')) return undefined;
  if (namespace) return { type: 'namespace', namespace };
  const clusterWide = scrapedFrom(labels, kubelet) || /^(Kube|etcd|CoreDNS)/i.test(alertname);
  return object('Node', labels.name('node')) ?? (clusterWide ? { type: 'cluster' } : undefined);
}

const rules: Rule[] = [
  namedResource,
  labelledObject,
  owningWorkload,
  controlPlane,
  pod,
  node,
  probedService,
  application,
  widerScope,
];

/**
 * What the alert is about, which is often not the pod or Service that its metric was scraped from.
 * The object may be gone or, when the labels give no kind, be of another kind. Undefined when they name nothing.
 */
export function subjectOf(alert: Alert): Target | undefined {
  const labels = readLabels(alert.labels);
  for (const rule of rules) {
    const target = rule(labels);
    if (target) return target;
  }
  return undefined;
}

/** Such an alert repeats what the Kubernetes API says, so the API alone can show that it is over. */
export function restatesTheApi({ labels }: Alert): boolean {
  return /^Kube(Pod(CrashLooping|NotReady)|ContainerWaiting|(Deployment|StatefulSet|DaemonSet)\w+|JobFailed|NodeNotReady)$/.test(
    labels.alertname ?? '',
  );
}
