import { describeRef } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import type { FixOrder } from './order.ts';
import { locateObject, setFields } from './placing.ts';
import { nameFields } from './words.ts';

/** Any other edit that an analyzer has worked out. */
export async function setField(order: FixOrder): Promise<Drafted | undefined> {
  const {
    object,
    remedy: { edit },
  } = order.finding;
  if (!edit?.fields.length) return undefined;
  const located = await locateObject(order);
  if ('refused' in located) return located;
  return setFields(
    order,
    { object, located, fields: edit.fields },
    {
      kind: 'set-field',
      title: `Set ${nameFields(edit.fields)} of ${describeRef(object)}`,
      why: edit.basis,
      expect: 'Once this is applied, the finding is gone.',
      risk: 'The new value has not been tried in the cluster.',
    },
  );
}
