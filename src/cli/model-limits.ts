import { type Limits, newLimits } from '../engines/limits.ts';
import type { Config } from './config/schema.ts';

type ModelSettings = NonNullable<Config['model']>;

const known = new WeakMap<ModelSettings, Limits>();

/** One for each configuration, so that investigations and patches together stay within its limits. */
export function limitsOf(model: ModelSettings): Limits {
  const limits = known.get(model) ?? newLimits(model.budget);
  known.set(model, limits);
  return limits;
}
