import { nearest } from '../../../domain/near.ts';
import { nameOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { isTrue } from '../../conditions.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { complaintOf } from '../custom/complaint.ts';
import { faultFrom } from '../custom/custom-resource.ts';
import { GATEWAY_API, type Gateway } from './gateway-api.ts';

/** A Gateway whose class is absent, or that its controller reports as broken, as a whole or in a listener. */
export const gateway: ObjectAnalyzer<Gateway> = {
  group: GATEWAY_API,
  kind: 'Gateway',
  analyze(object, world) {
    const missing = isTrue(object, 'Accepted') ? undefined : classMissing(object, world);
    if (missing) return [missing];
    const complaint = complaintOf(object, world.now);
    if (!complaint) return [];
    const name = object.spec?.gatewayClassName ?? '';
    const to = { group: GATEWAY_API, kind: 'GatewayClass', namespace: '', name };
    return [{ ...faultFrom(object, complaint, 'gateway-not-ready'), leads: [{ to, link: `is of class ${name}` }] }];
  },
};

function classMissing(object: Gateway, world: World): Fault | undefined {
  const wanted = object.spec?.gatewayClassName;
  const read = world.read({ type: 'list', group: GATEWAY_API, kind: 'GatewayClass', namespace: '' });
  const names = (read.value ?? []).map(nameOf);
  if (!wanted || read.state === 'unknown' || names.includes(wanted)) return undefined;
  const ref = refOf(object);
  const near = nearest(wanted, names);
  return {
    cause: 'gateway-class-missing',
    object: ref,
    severity: 'critical',
    confidence: 'high',
    title: `Gateway ${qualifiedName(ref)} has no controller: GatewayClass ${wanted} does not exist`,
    explanation: `No controller takes a Gateway of an unknown class. ${near ? `There is ${near}.` : `The cluster has ${listOf(names) || 'no GatewayClass'}.`}`,
    symptom: 'has no controller',
    evidence: [
      citeObject(object, { gatewayClassName: wanted }),
      citeCommand('', ['get', 'gatewayclasses'], names.join('\n') || 'None'),
    ],
    remedy: {
      summary: 'Correct gatewayClassName, or install its controller.',
      commands: [kubectl('', 'get', 'gatewayclasses')],
    },
  };
}
