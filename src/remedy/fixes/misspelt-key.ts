import { describeRef } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import type { FixOrder } from './order.ts';
import { locateObject, setFields } from './placing.ts';

/** Points a reference to something missing at the one thing that has nearly that name. */
export async function misspeltKey(order: FixOrder): Promise<Drafted | undefined> {
  const {
    cause,
    object,
    remedy: { edit },
  } = order.finding;
  const [first] = edit?.fields ?? [];
  if (!edit || !first || typeof first.from !== 'string' || !cause.endsWith('-missing')) return undefined;
  const located = await locateObject(order);
  if ('refused' in located) return located;
  return setFields(
    order,
    { object, located, fields: edit.fields },
    {
      kind: 'misspelt-key',
      title: `Refer to ${first.to} in ${describeRef(object)}`,
      why: edit.basis,
      expect: `Once this is applied, ${describeRef(object)} finds what it refers to.`,
      risk: `Only the names were compared. If ${first.from} was meant and is yet to be made, make that instead.`,
    },
  );
}
