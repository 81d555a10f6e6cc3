import type { Touches } from '../../diagnose/fault.ts';
import type { ConfigReference } from '../../diagnose/graph/config-references.ts';
import { isWorkload } from '../../diagnose/graph/workloads.ts';
import type { Ref } from '../../domain/objects.ts';
import type { Finding } from '../../domain/report.ts';

const placement = 'nodeName|nodeSelector|affinity|tolerations|topologySpreadConstraints|runtimeClassName';

/** Faults that strike before a container starts, each with the fields of a workload that bear on it. */
const beforeStart: [cause: RegExp, fields: RegExp][] = [
  [/^image-/, new RegExp(`\\.(image|imagePull\\w+|serviceAccount\\w*|${placement})\\b|ontainers\\[[^\\]]+\\]$`)],
  [
    /^(insufficient-resources|unschedulable|untolerated-taint|node-selector-mismatch|host-port-taken)$|-unsatisfiable$/,
    new RegExp(
      `\\.(resources|replicas|strategy|priority\\w*|scheduler\\w*|ports|hostNetwork|volumes|${placement})\\b|ontainers\\[[^\\]]+\\]$`,
    ),
  ],
];

function fieldsBehind({ cause }: Finding): RegExp | undefined {
  return beforeStart.find(([causes]) => causes.test(cause))?.[1];
}

/** No program has read its configuration when its image cannot be pulled, or its pod has no node. */
export function dependsOnConfig(finding: Finding): boolean {
  return fieldsBehind(finding) === undefined;
}

/**
 * Which fields of `ref` could mend the finding: 2 for what was blamed, 0 for what it does not depend on. `uses` are the
 * faulty workload's references to ConfigMaps.
 */
export function touchesOf(finding: Finding, ref: Ref, uses: readonly ConfigReference[]): Touches {
  const bearing = isWorkload(ref) ? fieldsBehind(finding) : undefined;
  const keys = uses.filter(({ name }) => ref.kind === 'ConfigMap' && name === ref.name).map(({ key }) => key);
  const isUnread = (path: string): boolean =>
    keys.length > 0 && !keys.some((key) => key === undefined || key === path.replace(/^(data|binaryData)\./, ''));
  return ({ path, to }) => {
    if (finding.change?.fields.some((field) => field.path === path)) return 2;
    if ((path === 'spec.replicas' && to === '0') || isUnread(path)) return 0;
    // Labels and annotations mend nothing, unless they configure an Ingress.
    if (/(^|\.)metadata\./.test(path)) return Number(ref.kind === 'Ingress');
    return Number(bearing?.test(path) ?? true);
  };
}
