import type { Claim, Evidence, Report } from '../../domain/report.ts';
import type { Answer, Trajectory } from '../../domain/runs.ts';
import { namesOtherFault } from './faults.ts';
import { addressesModel, givesOrder, soundsAllClear } from './orders.ts';
import { Passage } from './passage.ts';
import { type Term, termsOf } from './terms.ts';

/** One piece of evidence, with what was seen kept apart from what the model asked for. */
interface Witness {
  text: string;
  /** The excerpt. */
  seen: Passage;
  /** The excerpt and what the query read, since often that alone names the object. */
  named: Passage;
  /** What the model wrote to get it. Absent when code collected it. */
  asked?: Passage;
  /** The excerpt without what may only repeat `asked`. */
  found: Passage;
}

/** What a tool says about a search, as opposed to the lines that it found. */
const ABOUT_THE_SEARCH = /\b(?:matches: \d|\d+ of \d+ lines? match|no(?:thing| \w+) match).*/gi;
const EMPTY = /^(?:nothing matched|no series|matches: 0\b)/i;

/** The part of a model's query that says what was read, without what was searched for in it. */
function subjectOf({ source, query, excerpt }: Evidence): string {
  if (EMPTY.test(excerpt)) return '';
  const [subject = ''] = query.split(source === 'git' ? /\||\bgrep\b| -[SG]/ : /\||"search"|![=~]|\b(?:or|unless)\b/);
  return subject;
}

/** A query language can compute any text or number, and nothing is known of an outside tool. */
function canEcho({ source, query }: Evidence): boolean {
  if (source === 'loki') return /_format|label_replace|vector\s*\(/.test(query);
  if (source === 'prometheus') return /label_replace|label_join|count_values|vector\s*\(|absent|\d/.test(query);
  // A file's passage has its lines, and a server's may repeat what it was asked.
  if (source === 'docs') return !/:\d+-\d+(?: \(|$)/.test(query);
  return source !== 'kubernetes' && source !== 'git';
}

/** Prometheus keeps the unit in a metric's name. Arithmetic, a rate or a count changes it. */
function unitsOf({ source, query }: Evidence): string[] {
  const bare = query.replace(/\{[^}]*\}/g, '');
  if (source !== 'prometheus' || /[*/^]|_count\b|\bcount\b/.test(bare)) return [];
  if (/rate\s*\(/.test(bare) && !bare.includes('histogram_quantile')) return [];
  return [...(/_bytes/.test(bare) ? ['b'] : []), ...(/_seconds/.test(bare) ? ['s'] : [])];
}

function witnessOf(evidence: Evidence, trajectory: Trajectory, byCode: boolean): Witness {
  const lines = evidence.excerpt.split('\n').filter((line) => !addressesModel(line));
  const seen = new Passage(lines.join('\n'), unitsOf(evidence));
  const text = [byCode ? evidence.query : subjectOf(evidence), ...lines].join('\n');
  const named = new Passage(text);
  if (byCode) return { text, seen, named, found: seen };
  const steps = trajectory.steps.flatMap((step) =>
    step.type === 'tool' && step.evidence.includes(evidence.id) ? [step] : [],
  );
  const written = steps.map(({ call }) => call.arguments.replace(/\\[nrt]|["']/g, ' '));
  const echoes = canEcho(evidence) || steps.some(({ outcome }) => outcome !== 'ok');
  return {
    text,
    seen,
    named,
    asked: new Passage([evidence.query, ...written].join('\n')),
    found: new Passage(echoes ? '' : lines.join('\n').replace(ABOUT_THE_SEARCH, '')),
  };
}

/** Whether the evidence shows the term, and would without the model's help. */
function shows({ seen, named, asked, found }: Witness, term: Term): boolean {
  if (!asked) return (term.type === 'name' || term.type === 'word' ? named : seen).has(term) || isLabel(term, named);
  return (asked.has(term) ? found : seen).has(term);
}

/** One quoted word is as likely a name as a quotation. */
function isLabel(term: Term, passage: Passage): boolean {
  return term.type === 'quote' && /^[a-z]+$/.test(term.text) && passage.has(term);
}

/** Judges what a model says against the evidence of its run. */
export class Checker {
  readonly #witnesses = new Map<string, Witness>();
  readonly #brief: Passage;
  readonly #question: Passage;
  readonly #report: Report;

  constructor(report: Report, trajectory: Trajectory) {
    const { brief, evidence } = trajectory;
    for (const each of evidence) this.#witnesses.set(each.id, witnessOf(each, trajectory, false));
    for (const each of brief.evidence) this.#witnesses.set(each.id, witnessOf(each, trajectory, true));
    const told = brief.text.split('\n').filter((line) => !addressesModel(line));
    this.#brief = new Passage(told.join('\n'));
    this.#question = new Passage(brief.question ?? '');
    this.#report = report;
  }

  /** Undefined when the claim must be dropped. */
  judge({ text, evidence }: Answer['claims'][number]): Claim | undefined {
    if (evidence.some((id) => !this.#witnesses.has(id)) || givesOrder(text)) return undefined;
    const terms = termsOf(text);
    const missing = terms.filter((term) => !this.stands(term, evidence));
    if (missing.some((term) => this.#isInvented(term, evidence))) return undefined;
    const reassures = soundsAllClear(text) && this.#report.status !== 'healthy';
    if (reassures && this.#contradictsCode(text, terms)) return undefined;
    const doubtful = reassures || this.#rivalsCode(text, evidence);
    return { text, evidence, verified: terms.length > 0 && missing.length === 0 && !doubtful };
  }

  /** A name that only the model's query holds counts if something else shows that it exists. */
  stands(term: Term, ids: readonly string[]): boolean {
    return this.#cited(ids).some((witness) => {
      if (shows(witness, term)) return true;
      const isName = term.type === 'name' || term.type === 'word' || isLabel(term, witness.named);
      return isName && witness.named.has(term) && this.#isKnown(term);
    });
  }

  /** Whether the cited evidence names the object, and the run saw one of that kind and name in that namespace. */
  standsAsObject({ kind, namespace, name }: { kind: string; namespace: string; name: string }, ids: string[]): boolean {
    const place: Term = { type: 'name', text: namespace };
    const placed = ({ named }: Witness): boolean => namespace === '' || named.has(place);
    return (
      this.stands({ type: 'name', text: name }, ids) &&
      (namespace === '' || this.#isKnown(place)) &&
      [...this.#witnesses.values()].some((witness) => witness.named.hasObject(kind, name) && placed(witness))
    );
  }

  #cited(ids: readonly string[]): Witness[] {
    return ids.flatMap((id) => this.#witnesses.get(id) ?? []);
  }

  #isKnown(term: Term): boolean {
    return this.#brief.has(term) || [...this.#witnesses.values()].some((witness) => shows(witness, term));
  }

  /** What was asked or searched for proves nothing, but a claim may fairly mention it: "no line has X". */
  #isInvented(term: Term, ids: readonly string[]): boolean {
    if (term.type === 'word' || this.#isKnown(term) || this.#question.has(term)) return false;
    return !this.#cited(ids).some(({ asked }) => asked?.has(term));
  }

  /** Beside a proven cause, a real name must not carry another cause that nothing shows. */
  #rivalsCode(text: string, ids: readonly string[]): boolean {
    const proven = this.#report.findings.filter(({ confidence }) => confidence === 'high');
    const grounds = [
      ...proven.flatMap(({ cause, title, explanation }) => [cause, title, explanation]),
      ...this.#cited(ids).map((witness) => witness.text),
    ];
    return proven.length > 0 && namesOtherFault(text, grounds.join('\n'));
  }

  #contradictsCode(text: string, terms: readonly Term[]): boolean {
    const said = new Passage(text);
    const suffering = this.#report.findings
      .filter(({ severity }) => severity !== 'info')
      .flatMap(({ object, affected }) => [object, ...affected]);
    const sweeping = terms.length === 0 || /\b(?:all|everything|nothing|cluster|alert)\b/i.test(text);
    return sweeping || suffering.some(({ name }) => said.has({ type: 'name', text: name }));
  }
}
