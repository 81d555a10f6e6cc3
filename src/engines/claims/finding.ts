import { createHash } from 'node:crypto';
import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import { type Ref, refKey } from '../../domain/objects.ts';
import type { Claim, Evidence, Finding, Report } from '../../domain/report.ts';
import type { Answer } from '../../domain/runs.ts';
import { sentence } from '../../domain/text.ts';
import type { Checker } from './check.ts';
import { isRisky, soundsAllClear } from './orders.ts';
import { folded, Passage } from './passage.ts';
import { termsOf } from './terms.ts';

type Cause = NonNullable<Answer['cause']>;

const CAUSE = 'model-suggested';
const COPIED_WORDS = 5;

function refOf(cause: Cause, { findings }: Report): Ref | undefined {
  const parts = cause.name.split('/');
  const name = parts.at(-1) ?? '';
  const prefix = parts.length === 2 && !matchKind(parts[0] ?? '', builtInKinds) ? parts[0] : '';
  const known = matchKind(cause.kind, builtInKinds);
  const namespace = known?.namespaced === false ? '' : cause.namespace || (prefix ?? '');
  if (!/^[a-z\d][\w.:-]*$/i.test(name) || !/^[a-z\d-]*$/.test(namespace)) return undefined;
  if (known)
    return known.namespaced && !namespace ? undefined : { namespace, group: known.group, kind: known.kind, name };
  if (!/^[A-Z][A-Za-z\d]*$/.test(cause.kind)) return undefined;
  const group = findings.find(({ object }) => object.kind === cause.kind)?.object.group ?? '';
  return { namespace, group, kind: cause.kind, name };
}

/** Whether code has proved what is wrong with the object, with its workload, or with what it suffers from. */
function isExplained(ref: Ref, { findings }: Report): boolean {
  const owned = ref.kind === 'Pod' || ref.kind === 'ReplicaSet';
  return findings
    .filter(({ confidence }) => confidence !== 'low')
    .flatMap(({ object, affected, path }) => [object, ...affected, ...path.map((step) => step.object)])
    .filter(({ namespace }) => namespace === ref.namespace)
    .some(({ kind, name }) => (kind === ref.kind && name === ref.name) || (owned && ref.name.startsWith(`${name}-`)));
}

function isCopied(advice: string, evidence: readonly Evidence[]): boolean {
  const wordsOf = (text: string): string[] => folded(text).match(/[\p{L}\d]+/gu) ?? [];
  const words = wordsOf(advice);
  const source = evidence.map(({ excerpt }) => wordsOf(excerpt).join(' ')).join('\n');
  const starts = words.slice(0, Math.max(1, words.length - COPIED_WORDS + 1));
  return starts.some((_, at) => source.includes(words.slice(at, at + COPIED_WORDS).join(' ')));
}

export interface Grounds {
  report: Report;
  cluster: string;
  checker: Checker;
  claims: readonly Claim[];
  /** All that the model could have read. */
  evidence: readonly Evidence[];
}

/** A fix may propose a new number, but no new name, nothing destructive, and nothing that the evidence dictated. */
function adviceOf(fix: string, ids: readonly string[], { checker, evidence }: Grounds): string {
  const grounded = termsOf(fix).every((term) => term.type === 'number' || checker.stands(term, ids));
  if (fix === '' || !grounded || isRisky(fix) || isCopied(fix, evidence)) return 'Check the evidence before you act.';
  return `A model suggests, unchecked: ${sentence(fix)}`;
}

/** The finding for a model's cause, under the run's evidence ids, if the verified claims bear it out. */
export function findingOf(cause: Cause, grounds: Grounds): Finding | undefined {
  const { report, cluster, checker, claims } = grounds;
  const ref = refOf(cause, report);
  if (!ref || isExplained(ref, report) || soundsAllClear(cause.title)) return undefined;
  const support = claims.filter(({ verified, text }) => verified && !soundsAllClear(text));
  const evidence = [...new Set(support.flatMap((claim) => claim.evidence))];
  const name = { type: 'name', text: ref.name } as const;
  const onTopic = support.some((claim) => new Passage(claim.text).has(name) || checker.stands(name, claim.evidence));
  if (!onTopic || !checker.standsAsObject(ref, evidence)) return undefined;
  const title = checker.judge({ text: cause.title, evidence });
  if (!title || (!title.verified && termsOf(cause.title).length > 0)) return undefined;
  const object = { cluster, ...ref };
  const healthy = report.status === 'healthy';
  return {
    fingerprint: createHash('sha256')
      .update(`${cluster} ${refKey(ref)} ${CAUSE}`)
      .digest('hex')
      .slice(0, 16),
    severity: healthy ? 'info' : 'warning',
    cause: CAUSE,
    confidence: healthy || support.length < claims.length || !title.verified ? 'low' : 'medium',
    origin: 'model',
    object,
    affected: [],
    path: [{ object, link: 'is the cause, says a model', evidence }],
    title: cause.title,
    explanation: support.map(({ text }) => sentence(text)).join(' '),
    change: null,
    evidence,
    remedy: { summary: adviceOf(cause.fix, evidence, grounds), commands: [] },
  };
}
