// The aggregated discovery of a cluster that runs cert-manager and the Prometheus operator.
import { groupBy } from '../../src/diagnose/collections.ts';
import { apiVersionOf, builtInKinds, type Kind } from '../../src/domain/kinds.ts';

function kindsOf(table: Record<string, string>): Kind[] {
  return Object.entries(table).flatMap(([apiVersion, names]) => {
    const [version = '', group = ''] = apiVersion.split('/').reverse();
    return names.split(' ').map((kind) => {
      const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
      return { group, version, kind, plural, namespaced: !kind.startsWith('Cluster'), shortNames: [] };
    });
  });
}

/** Served, and without objects. */
export const otherKinds = kindsOf({
  v1: 'Secret PodTemplate ComponentStatus',
  'admissionregistration.k8s.io/v1': 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
  'autoscaling/v1': 'HorizontalPodAutoscaler',
  'certificates.k8s.io/v1': 'CertificateSigningRequest',
  'events.k8s.io/v1': 'Event',
  'flowcontrol.apiserver.k8s.io/v1': 'FlowSchema PriorityLevelConfiguration',
  'networking.k8s.io/v1': 'IPAddress ServiceCIDR',
  'resource.k8s.io/v1': 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice',
  'storage.k8s.io/v1': 'CSIDriver CSINode CSIStorageCapacity VolumeAttributesClass',
  'cert-manager.io/v1': 'Certificate CertificateRequest Issuer ClusterIssuer',
  'acme.cert-manager.io/v1': 'Challenge Order',
  'monitoring.coreos.com/v1': 'Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler',
  'monitoring.coreos.com/v1alpha1': 'AlertmanagerConfig PrometheusAgent ScrapeConfig',
});

function resourceOf({ group, version, kind, plural, namespaced, shortNames }: Kind): object {
  const responseKind = { group, version, kind };
  return {
    resource: plural,
    responseKind,
    scope: namespaced ? 'Namespaced' : 'Cluster',
    singularResource: kind.toLowerCase(),
    verbs: ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'],
    shortNames,
    subresources: [{ subresource: 'status', responseKind, verbs: ['get', 'patch', 'update'] }],
  };
}

export function discoveryAt(root: '/api' | '/apis'): string {
  const kinds = [...builtInKinds, ...otherKinds].filter(({ group }) => (group === '') === (root === '/api'));
  const items = [...groupBy(kinds, ({ group }) => group)].map(([name, ofGroup]) => ({
    metadata: { name },
    versions: [...groupBy(ofGroup, apiVersionOf).values()].map((served) => ({
      version: served[0]?.version,
      freshness: 'Current',
      resources: served.map(resourceOf),
    })),
  }));
  return JSON.stringify({ kind: 'APIGroupDiscoveryList', apiVersion: 'apidiscovery.k8s.io/v2', metadata: {}, items });
}
