import type { Container, PodSpec } from '../../domain/objects.ts';
import { parseQuantity } from '../../domain/quantity.ts';

/** What the scheduler reserves: the containers and sidecars together, or the largest init container, plus overhead. */
export function requestOf(spec: PodSpec | undefined, resource: string): number {
  const of = ({ resources }: Container): number =>
    parseQuantity(resources?.requests?.[resource] ?? resources?.limits?.[resource]);
  let sidecars = 0;
  let duringInit = 0;
  for (const container of spec?.initContainers ?? []) {
    if (container.restartPolicy === 'Always') sidecars += of(container);
    else duringInit = Math.max(duringInit, sidecars + of(container));
  }
  const running = (spec?.containers ?? []).reduce((sum, container) => sum + of(container), sidecars);
  const wholePod = parseQuantity(spec?.resources?.requests?.[resource]);
  return (wholePod || Math.max(running, duringInit)) + parseQuantity(spec?.overhead?.[resource]);
}
