import { parse } from 'yaml';
import { z } from 'zod';
import type { Alert } from '../../domain/alerts.ts';
import { LookoutError, messageOf } from '../../domain/errors.ts';
import { severities } from '../../domain/report.ts';
import type { Request } from '../../domain/request.ts';

/** One value or a list of them, read as a list. */
function some<T extends z.ZodType>(item: T) {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1));
}

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const namespace = z.string().regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'expected a namespace name');
const objectName = z.string().regex(/^([^/\s]+\/){1,2}[^/\s]+$/, 'expected Kind/name or namespace/Kind/name');

const Wait = z
  .strictObject({
    pods: z.string().optional(),
    restarts: z.int().positive().optional(),
    state: z.string().optional(),
    log: z.string().optional(),
    event: z.string().optional(),
    times: z.int().positive().default(1),
    timeout: z.number().positive().default(240),
  })
  .refine((wait) => wait.restarts ?? wait.state ?? wait.log ?? wait.event, 'expected restarts, state, log or event');
export type Wait = z.infer<typeof Wait>;

const words = z.union([z.string(), z.array(text)]);
const where = { in: namespace.optional() };

const Step = z.union(
  [
    z.strictObject({ apply: z.string(), ...where }),
    z.strictObject({ ready: some(z.string()), ...where }),
    z.strictObject({ kubectl: words, fails: z.boolean().optional(), ...where }),
    z.strictObject({ patch: z.string(), with: z.union([z.looseObject({}), z.array(z.unknown())]), ...where }),
    z.strictObject({ wait: Wait, ...where }),
    z.strictObject({ sleep: z.number().positive(), ...where }),
    z.strictObject({ lab: words, ...where }),
    z.strictObject({ alert: z.string(), ...where }),
  ],
  'expected one of apply, ready, kubectl, patch (and with), wait, sleep, lab or alert',
);
export type Step = z.infer<typeof Step>;

const ExpectedFinding = z.strictObject({
  object: some(objectName),
  cause: some(z.string()).optional(),
  severity: some(z.enum(severities)).default(['critical', 'warning']),
  /** Each entry must appear. An entry that is a list gives alternatives. */
  mentions: some(some(text)).default([]),
  omits: some(text).default([]),
  affected: some(objectName).default([]),
  /** Null: nothing may be blamed. Left out: not scored. */
  change: z.strictObject({ field: z.string(), from: text.nullish(), to: text.nullish() }).nullish(),
});
export type ExpectedFinding = z.infer<typeof ExpectedFinding>;

const Expected = z.strictObject({
  status: some(z.enum(['concluded', 'healthy', 'inconclusive', 'degraded'])),
  findings: z.array(ExpectedFinding).default([]),
});
export type Expected = z.infer<typeof Expected>;

const Scenario = z
  .strictObject({
    description: z.string(),
    namespace: some(namespace),
    include: some(namespace).default([]),
    exclusive: z.boolean().default(false),
    /** Records what the investigation asks the lab's Prometheus. */
    prometheus: z.boolean().default(false),
    /** Why the lab cannot stage it. The folder then holds a `cluster.yaml` in place of a recording. */
    written: z.string().optional(),
    steps: z.array(Step).default([]),
    cleanup: z.array(Step).default([]),
    investigate: z
      .union([z.enum(['namespace', 'cluster', 'alert']), objectName], 'expected namespace, cluster, alert or kind/name')
      .default('namespace'),
    expect: Expected,
  })
  .refine((scenario) => (scenario.written === undefined) === scenario.steps.length > 0, 'expected steps or written');
/** The content of a `scenario.yaml`: see scenarios/README.md. */
export type Scenario = z.infer<typeof Scenario>;

export function parseScenario(source: string, file: string): Scenario {
  const hint = 'See scenarios/README.md for the format.';
  let document: unknown;
  try {
    document = parse(source);
  } catch (cause) {
    const reason = messageOf(cause).split('\n')[0]?.replace(/:$/, '');
    throw new LookoutError('input', { message: `${file} is not valid YAML: ${reason}.`, hint, cause });
  }
  const result = Scenario.safeParse(document);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new LookoutError('input', { message: `${file} is not a scenario: ${faults.join('; ')}.`, hint });
}

/** Splits `Kind/name` or `namespace/Kind/name`. */
export function splitObjectName(written: string): { namespace?: string; kind: string; name: string } {
  const [name = '', kind = '', namespace] = written.split('/').reverse();
  return { namespace, kind, name };
}

/** What the scenario asks Lookout. `alerts` are those of its `alert.json`. */
export function requestOf(scenario: Scenario, alerts: Alert[]): Request {
  const [namespace = ''] = scenario.namespace;
  switch (scenario.investigate) {
    case 'alert':
      return { targets: [], alerts };
    case 'cluster':
      return { targets: [{ type: 'cluster' }], alerts: [] };
    case 'namespace':
      return { targets: [{ type: 'namespace', namespace }], alerts: [] };
    default: {
      const object = splitObjectName(scenario.investigate);
      return { targets: [{ type: 'object', ...object, namespace: object.namespace ?? namespace }], alerts: [] };
    }
  }
}
