import type { Ref } from '../../../domain/objects.ts';
import type { World } from '../../world.ts';

/** Whether a firing alert names the object. What is held on purpose is a problem once somebody is paged for it. */
export function isAlertedOn(world: World, { namespace, name }: Ref, alertnames = /(?:)/): boolean {
  return world.alerts.some(({ labels }) => {
    const place = labels.exported_namespace ?? labels.namespace ?? namespace;
    const naming = Object.entries(labels).some(([key, value]) => value === name && !key.endsWith('namespace'));
    return place === namespace && naming && alertnames.test(labels.alertname ?? '');
  });
}
