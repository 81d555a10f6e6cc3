import { type Objects, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip, sentence } from '../../../domain/text.ts';
import { citeCondition } from '../../cite.ts';
import { conditionOf } from '../../conditions.ts';
import type { ObjectAnalyzer } from '../../fault.ts';
import { kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import { backendAt, flawOf } from './backend.ts';

/** An aggregated API that does not answer. */
export const apiService: ObjectAnalyzer<Objects['APIService']> = {
  group: 'apiregistration.k8s.io',
  kind: 'APIService',
  analyze(api, world) {
    const available = conditionOf(api, 'Available');
    if (available?.status !== 'False') return [];
    const object = refOf(api);
    const service = api.spec?.service;
    const backend = service && backendAt(service.namespace, service.name, service.port ?? 443);
    const flaw = backend && flawOf(world, backend);
    return [
      {
        cause: 'apiservice-unavailable',
        object,
        severity: 'warning',
        confidence: flaw ? 'high' : 'medium',
        title: `APIService ${object.name} is unavailable: ${flaw?.problem ?? clip(available.message ?? available.reason ?? 'no reason given', 140)}`,
        explanation: `${sentence(`The API server cannot reach it (${available.reason ?? 'Available=False'}): ${clip(available.message ?? 'no detail', 400)}`)} Its clients fail, and namespaces cannot finish deleting.${flaw?.instead ?? ''}`,
        symptom: 'is unavailable',
        evidence: [citeCondition(api, available), ...(flaw?.evidence ?? [])],
        remedy: {
          summary: 'Restore its backend, or delete the APIService if that was uninstalled.',
          commands: [kubectlOn(object, 'describe')],
        },
        since: timeOf(available.lastTransitionTime),
        leads: backend ? [{ to: backend.service, link: `is served by Service ${qualifiedName(backend.service)}` }] : [],
      },
    ];
  },
};
