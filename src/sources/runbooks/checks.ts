import { severities } from '../../domain/report.ts';
import type { Comparison, Conclusion, ObjectCheck, RunbookCheck } from '../../domain/runbooks.ts';
import { type Field, keyed, Mistake, textOf } from './fields.ts';

const MAX_CHECKS = 8;

const checkKeys = {
  name: ['title', 'description'],
  promql: ['query', 'expr', 'prometheus'],
  object: ['resource'],
  kind: [],
  namespace: [],
  field: ['path', 'jsonpath'],
  condition: [],
  exists: [],
  is: ['equals', 'value', 'expect', 'status'],
  isNot: ['notEquals'],
  above: ['greaterThan', 'gt'],
  below: ['lessThan', 'lt'],
  contains: [],
};
type Keys = Partial<Record<keyof typeof checkKeys, Field>>;

const operators = { is: '==', isNot: '!=', above: '>', below: '<', contains: 'contains' } as const;

function comparisonOf(keys: Keys, line: number): Comparison | undefined {
  const given = Object.entries(operators).flatMap(([key, op]): Comparison[] => {
    const field = keys[key as keyof typeof operators];
    if (!field) return [];
    const [, sign, rest] = (key === 'is' && /^(==?|!=|[<>]=?)\s*(.+)$/.exec(textOf(field))) || [];
    return [{ op: sign && sign !== '=' ? (sign as Comparison['op']) : op, value: rest ?? textOf(field) }];
  });
  if (given.length > 1) throw new Mistake(line, 'A check makes one comparison.', 'Write a check for each.');
  return given[0];
}

function testOf(keys: Keys, line: number): ObjectCheck['test'] {
  const comparison = comparisonOf(keys, line);
  const { exists, field, condition } = keys;
  const ways = [exists, field, condition].filter(Boolean).length;
  const answer = exists && textOf(exists).toLowerCase();
  if (ways === 1 && answer && !comparison && /^(true|yes|false|no)$/.test(answer))
    return { exists: /^(true|yes)$/.test(answer) };
  if (ways === 1 && field && comparison) return { field: textOf(field), comparison };
  if (ways === 1 && condition) {
    const path = `status.conditions[type=${textOf(condition)}].status`;
    return { field: path, comparison: comparison ?? { op: '==', value: 'True' } };
  }
  throw new Mistake(
    line,
    'The check does not say what must be true of the object.',
    'Give it one of: "field" with is, isNot, above, below or contains; "condition"; "exists: true" or false.',
  );
}

function checkOf({ line, entries, text }: Field): RunbookCheck {
  if (text) return { line, promql: text };
  const keys = keyed(entries ?? [], checkKeys);
  const name = keys.name && textOf(keys.name);
  const ofObject = keys.object ?? keys.kind ?? keys.field ?? keys.condition ?? keys.exists ?? keys.namespace;
  if (keys.promql && !ofObject)
    return { name, line: keys.promql.line, promql: textOf(keys.promql), comparison: comparisonOf(keys, line) };
  const typed = keys.kind
    ? `${textOf(keys.kind)}/${keys.object ? textOf(keys.object) : (name ?? '')}`
    : keys.object?.text;
  const [, kind, object] = /^([\w.-]+)[/ ]\s*([^/]+)$/.exec(typed ?? '') ?? [];
  if (keys.promql || !kind || !object)
    throw new Mistake(
      line,
      'A check reads one query or one object.',
      'Give it "promql: QUERY" or "object: KIND/NAME".',
    );
  if (/^secrets?(\.|$)/i.test(kind)) throw new Mistake(line, 'Lookout never reads Secrets.', 'Check something else.');
  const namespace = keys.namespace && textOf(keys.namespace);
  return {
    name: keys.kind && !keys.object ? undefined : name,
    line,
    kind,
    object,
    namespace,
    test: testOf(keys, line),
  };
}

export function checksOf(field: Field | undefined): RunbookCheck[] {
  if (!field || field.text === '') return [];
  const items = field.items ?? [field];
  if (items.length <= MAX_CHECKS) return items.map(checkOf);
  throw new Mistake(field.line, `There are ${items.length} checks.`, `Keep at most ${MAX_CHECKS}.`);
}

const conclusionKeys = {
  title: ['summary', 'text'],
  explanation: ['description'],
  fix: ['remedy', 'remediation'],
  cause: [],
  severity: [],
};

export function conclusionOf(field: Field): Conclusion {
  if (!field.entries) return { title: textOf(field) };
  const keys = keyed(field.entries, conclusionKeys);
  const [title, explanation, fix, cause, level] = [
    keys.title,
    keys.explanation,
    keys.fix,
    keys.cause,
    keys.severity,
  ].map((each) => each && textOf(each));
  if (!title) throw new Mistake(field.line, 'The conclusion has no title.', 'Add "title": what is wrong, in one line.');
  const severity = severities.find((each) => each === level?.toLowerCase() && each !== 'info');
  if (keys.severity && !severity)
    throw new Mistake(keys.severity.line, 'That is not the severity of a conclusion.', 'Use critical or warning.');
  if (keys.cause && !/^[\w-]{1,60}$/.test(cause ?? ''))
    throw new Mistake(
      keys.cause.line,
      'A cause is an id.',
      'Write it like "replica-lagging", and the words in "title".',
    );
  return { title, explanation, fix, cause: cause?.toLowerCase().replaceAll('_', '-'), severity };
}
