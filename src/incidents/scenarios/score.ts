import { describeRef, type Ref } from '../../domain/objects.ts';
import { atLeast, type FieldChange, type Finding, type Report } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';
import { type Expected, type ExpectedFinding, splitObjectName } from './schema.ts';

/** `detail` covers severity, affected objects and what the text says. */
type Aspect = 'status' | 'object' | 'cause' | 'change' | 'detail' | 'false alarm';

type Answer = Pick<Report, 'status' | 'findings' | 'evidence'>;

interface Miss {
  aspect: Aspect;
  text: string;
}

export interface Score {
  passed: boolean;
  /** Each of the three is null when the expected answer does not ask for it. */
  object: boolean | null;
  cause: boolean | null;
  change: boolean | null;
  falseAlarms: number;
  /** One readable line for each difference from the expected answer. */
  misses: string[];
}

function isNamed(ref: Ref, written: string): boolean {
  const { namespace = ref.namespace, kind, name } = splitObjectName(written);
  return ref.namespace === namespace && ref.kind === kind && ref.name === name;
}

function hasObject(finding: Finding, wanted: ExpectedFinding): boolean {
  return wanted.object.some((written) => isNamed(finding.object, written));
}

function hasCause(finding: Finding, wanted: ExpectedFinding): boolean {
  return wanted.cause?.includes(finding.cause) ?? true;
}

function describeFinding(finding: Finding): string {
  return `${finding.severity} ${finding.cause} on ${describeRef(finding.object)} ("${clip(finding.title, 120)}")`;
}

function describeField({ path, from, to }: Partial<FieldChange>): string {
  const show = (value: string | null | undefined): string => (value === undefined ? '*' : clip(value ?? '(none)', 60));
  return `${path}: ${show(from)} -> ${show(to)}`;
}

function changeMiss(finding: Finding, { change }: ExpectedFinding): string | undefined {
  if (change === undefined) return undefined;
  const blamed = finding.change
    ? finding.change.fields.map(describeField).join(', ') || finding.change.summary
    : 'none';
  if (change === null) return finding.change ? `expected none, got ${blamed}` : undefined;
  const found = finding.change?.fields.some(
    ({ path, from, to }) =>
      path.includes(change.field) &&
      (change.from === undefined || change.from === from) &&
      (change.to === undefined || change.to === to),
  );
  return found ? undefined : `expected ${describeField({ ...change, path: change.field })}, got ${blamed}`;
}

function detailMisses(finding: Finding, wanted: ExpectedFinding, report: Answer): string[] {
  const cited = [finding, finding.change, ...finding.path].flatMap((part) => part?.evidence ?? []);
  const excerpts = report.evidence.filter(({ id }) => cited.includes(id)).map(({ excerpt }) => excerpt);
  const claims = [finding.title, finding.explanation, finding.remedy.summary, ...finding.remedy.commands];
  const said = [...claims, ...excerpts].join('\n').toLowerCase();
  const says = (text: string): boolean => said.includes(text.toLowerCase());
  return [
    ...(wanted.severity.includes(finding.severity)
      ? []
      : [`is ${finding.severity}, not ${wanted.severity.join(' or ')}`]),
    ...wanted.mentions
      .filter((texts) => !texts.some(says))
      .map((texts) => `does not mention "${texts.join('" or "')}"`),
    ...wanted.omits.filter(says).map((text) => `mentions "${text}"`),
    ...wanted.affected
      .filter((written) => !finding.affected.some((ref) => isNamed(ref, written)))
      .map((written) => `does not list ${written} as affected`),
  ];
}

function findingMisses(finding: Finding | undefined, wanted: ExpectedFinding, report: Answer): Miss[] {
  const name = wanted.object.join(' or ');
  if (!finding) {
    const misses: Miss[] = [{ aspect: 'object', text: `no finding on ${name}` }];
    if (wanted.cause) misses.push({ aspect: 'cause', text: `expected ${wanted.cause.join(' or ')}, got none` });
    if (wanted.change !== undefined) misses.push({ aspect: 'change', text: `no finding on ${name} to judge` });
    return misses;
  }
  const misses: Miss[] = [];
  if (!hasCause(finding, wanted)) {
    misses.push({ aspect: 'cause', text: `expected ${wanted.cause?.join(' or ')}, got ${describeFinding(finding)}` });
  }
  const change = changeMiss(finding, wanted);
  if (change) misses.push({ aspect: 'change', text: change });
  for (const text of detailMisses(finding, wanted, report)) misses.push({ aspect: 'detail', text: `${name} ${text}` });
  return misses;
}

/** Pairs each expected finding with a reported one. Those that also agree on the cause are paired first. */
function pair(expected: ExpectedFinding[], findings: Finding[]): Map<ExpectedFinding, Finding> {
  const pairs = new Map<ExpectedFinding, Finding>();
  const free = new Set(findings);
  for (const exact of [true, false]) {
    for (const wanted of expected.filter((each) => !pairs.has(each))) {
      const finding = [...free].find((each) => hasObject(each, wanted) && (!exact || hasCause(each, wanted)));
      if (!finding) continue;
      pairs.set(wanted, finding);
      free.delete(finding);
    }
  }
  return pairs;
}

/** The score of a scenario that gave no report: wrong in all that it asks. */
export function unanswered(expected: Expected, why: string): Score {
  const nothing = score({ status: 'inconclusive', findings: [], evidence: [] }, expected);
  return { ...nothing, passed: false, misses: [`no report: ${why}`] };
}

export function score(report: Answer, expected: Expected): Score {
  const pairs = pair(expected.findings, report.findings);
  const misses = expected.findings.flatMap((wanted) => findingMisses(pairs.get(wanted), wanted, report));
  const [root] = expected.findings;
  const [first] = report.findings;
  if (root && first && pairs.has(root) && pairs.get(root) !== first) {
    misses.unshift({ aspect: 'object', text: `the first finding is ${describeFinding(first)}` });
  }
  if (!expected.status.includes(report.status)) {
    misses.unshift({ aspect: 'status', text: `expected ${expected.status.join(' or ')}, got ${report.status}` });
  }
  const paired = new Set(pairs.values());
  const alarms = report.findings.filter((finding) => !paired.has(finding) && atLeast(finding.severity, 'warning'));
  for (const finding of alarms) misses.push({ aspect: 'false alarm', text: describeFinding(finding) });

  const met = (aspect: Aspect): boolean => !misses.some((miss) => miss.aspect === aspect);
  return {
    passed: misses.length === 0,
    object: root ? met('object') : null,
    cause: expected.findings.some(({ cause }) => cause) ? met('cause') : null,
    change: expected.findings.some(({ change }) => change !== undefined) ? met('change') : null,
    falseAlarms: alarms.length,
    misses: misses.map(({ aspect, text }) => `${aspect}: ${text}`),
  };
}
