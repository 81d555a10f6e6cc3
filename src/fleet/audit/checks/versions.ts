import { unknown } from '../../../domain/reads.ts';
import type { AuditCheck } from '../check.ts';
import { deprecatedCustomVersions, removedApis, requestedApis } from './removed-apis.ts';
import { NEWEST_KNOWN } from './removed-apis-table.ts';
import { skew } from './versions-skew.ts';
import { upgradeOf } from './versions-upgrade.ts';

const noVersion = unknown(
  'unavailable',
  "Neither the API server nor a node tells the cluster's version, so version skew was not checked.",
);

export const versions: AuditCheck = {
  name: 'versions',
  rules: [
    { id: 'version-skew', summary: 'A kubelet or kube-proxy is too old or too new for the API server.' },
    { id: 'upgrade-skew', summary: 'A kubelet or kube-proxy will be too old after the upgrade.' },
    { id: 'upgrade-skips-minor', summary: 'The target is more than one minor version ahead.' },
    { id: 'removed-api', summary: 'An object is written in an API version that is removed by the target.' },
    { id: 'removed-api-requested', summary: 'A client asks for an API version that the upgrade removes.' },
    { id: 'deprecated-crd-version', summary: 'A custom resource is written in a deprecated or unserved version.' },
  ],
  run(world, scope) {
    const { now, target = NEWEST_KNOWN } = upgradeOf(world, scope);
    const whole = scope.namespace === '';
    const waiting =
      world.isPending({ type: 'version' }) ||
      (now === undefined && world.isPending({ type: 'list', group: '', kind: 'Node', namespace: '' }));
    if (waiting) return [];
    if (now === undefined && whole) world.optional(() => world.doubt(noVersion));
    if (target > NEWEST_KNOWN) {
      const reason = `Lookout knows the APIs that are removed up to Kubernetes 1.${NEWEST_KNOWN}, not all that 1.${target} removes.`;
      world.doubt(unknown('unavailable', reason));
    }
    return [
      ...(whole && now !== undefined ? skew(world, now, target) : []),
      ...removedApis(world, scope.namespace, now, target),
      ...(whole ? requestedApis(world, now, target) : []),
      ...deprecatedCustomVersions(world, scope.namespace),
    ];
  },
};
