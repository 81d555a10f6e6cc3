import { citeObject } from '../../../diagnose/cite.ts';
import { containerSpecs } from '../../../diagnose/graph/containers.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { type Container, describeRef, type Objects } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { severityIn } from './inventory.ts';
import type { Template } from './templates.ts';

type Amounts = Record<string, string | undefined> | undefined;

/** No edit is offered: the right amount takes measurements. */
export function resourceLapses({ ref, source, pod }: Template, ranges: Objects['LimitRange'][]): Lapse[] {
  const items = ranges.flatMap(({ spec }) => spec?.limits ?? []).filter(({ type }) => type === 'Container');
  const whole = pod.spec?.resources;
  // As the API server does: a range's maximum stands in for its default, and a limit or a minimum for a request.
  const limits = ({ resources }: Container): Amounts[] => [
    resources?.limits,
    whole?.limits,
    ...items.flatMap((item) => [item.default, item.max]),
  ];
  const requests = (container: Container): Amounts[] => [
    container.resources?.requests,
    whole?.requests,
    ...limits(container),
    ...items.flatMap((item) => [item.defaultRequest, item.min]),
  ];
  const lacking = (amounts: typeof limits, resource: string): string[] =>
    containerSpecs(pod.spec)
      .filter((container) => !amounts(container).some((each) => parseQuantity(each?.[resource]) > 0))
      .map(({ name = '' }) => name);
  const lapse = (cause: string, what: string, names: string[], effect: string): Lapse[] => {
    if (names.length === 0) return [];
    const containers = containerSpecs(pod.spec).filter(({ name = '' }) => names.includes(name));
    const seen = containers.map(({ name, resources = {} }) => [`resources of ${name}`, resources]);
    return [
      {
        cause,
        object: ref,
        severity: severityIn(ref.namespace, 'warning'),
        title: `${describeRef(ref)} has no ${what} for ${listOf([...new Set(names)])}`,
        explanation: `Its pods set none, and no LimitRange was found that gives a default. ${effect}`,
        evidence: [citeObject(source, Object.fromEntries(seen))],
        remedy: {
          summary: `Set a ${what} from measured use, or give the namespace a LimitRange with defaults.`,
          commands: [kubectlOn(ref, 'get', '-o', 'yaml')],
        },
      },
    ];
  };
  const [cpu, memory] = [lacking(requests, 'cpu'), lacking(requests, 'memory')];
  const unasked = cpu.length > 0 && memory.length > 0 ? 'CPU or memory' : cpu.length > 0 ? 'CPU' : 'memory';
  return [
    ...lapse('missing-memory-limit', 'memory limit', lacking(limits, 'memory'), 'One leak can starve the whole node.'),
    ...lapse(
      'missing-requests',
      `${unasked} request`,
      [...cpu, ...memory],
      'The scheduler reserves nothing for it, so it suffers first on a busy node.',
    ),
  ];
}
