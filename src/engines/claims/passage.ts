import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import { inDigits, type Quantity, takeQuantities } from './quantities.ts';
import type { Term } from './terms.ts';

/** What Kubernetes appends to a workload's name to name its pods. */
const GENERATED = String.raw`-(?:(?:[b-df-hj-np-tv-z\d]{6,10}-)?[b-df-hj-np-tv-z\d]{5}|\d{1,3})`;
/** `activeDeadlineSeconds: 15`, `latency_ms=34` */
const UNIT_IN_KEY = /(Seconds|Bytes|(?<=_)(?:seconds|bytes|ms|mb))"?[:=] ?(\d+(?:\.\d+)?)(?![\w.])/g;
const OWNERS = ['Pod', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'];

/** Letter case, spacing and quotation marks differ between a log, its JSON and a sentence about it. */
export function folded(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\\?["'`“”‘’]/g, '')
    .replace(/\s+/g, ' ');
}

function pattern(text: string): string {
  return folded(text).replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** A text in which terms are looked up, always whole: `api` is not in `api-gateway`, nor 5 in 512. */
export class Passage {
  readonly #raw: string;
  readonly #text: string;
  readonly #units: readonly string[];
  #quantities: Quantity[] | undefined;

  /** `units` are those that a bare number in the text may be in. */
  constructor(text: string, units: readonly string[] = []) {
    this.#units = units;
    this.#raw = text;
    this.#text = folded(text);
  }

  has(term: Term): boolean {
    if (term.type === 'number') return this.#hasNumber(term);
    return term.type === 'quote' ? this.#hasWhole(pattern(term.text)) : this.#hasName(term.text);
  }

  /** Whether that kind is named, or implied by the name of a pod. */
  hasObject(kind: string, name: string): boolean {
    const known = matchKind(kind, builtInKinds);
    const spellings = known ? [known.kind, known.plural, ...known.shortNames] : [kind, `${kind}s`];
    if (OWNERS.includes(known?.kind ?? '') && this.#hasWhole(pattern(name) + GENERATED)) return true;
    const isPod = known?.kind === 'Pod' && new RegExp(`${GENERATED}$`).test(name);
    return this.#hasName(name) && (isPod || spellings.some((each) => this.#hasWhole(pattern(each))));
  }

  #hasWhole(source: string): boolean {
    const before = /^\w/.test(source) ? String.raw`(?<!\w|\w-|\d\.(?=\d))` : '';
    return new RegExp(String.raw`${before}${source}(?:(?<!\w)|(?!\w|-\w|(?<=\d)\.\d))`).test(this.#text);
  }

  #hasName(name: string): boolean {
    if (/^\d\d:\d\d|^\d{4}-\d\d-\d\d/.test(name)) {
      return new RegExp(String.raw`(?<![\d:])${pattern(name.replace(/z$/i, ''))}(?!\d)`).test(this.#text);
    }
    if (this.#hasWhole(`${pattern(name)}(?:${GENERATED})?`)) return true;
    const [, key, value] = /^([^=]+)=(.+)$/.exec(name) ?? [];
    if (key && value) return this.#hasWhole(`${pattern(key)}(?: ?[:=] ?|,? value: ?)${pattern(value)}`);
    const [, first, second] = /^([a-z][\w-]*)\/([a-z\d][\w.-]*)$/i.exec(name) ?? [];
    if (!first || !second) return false;
    return matchKind(first, builtInKinds)
      ? this.hasObject(first, second)
      : this.#hasName(first) && this.#hasName(second);
  }

  #hasNumber({ value, unit }: Quantity): boolean {
    this.#quantities ??= takeQuantities(inDigits(this.#raw).replace(UNIT_IN_KEY, '$1 $2$1')).quantities;
    const fits = (seen: string): boolean => unit === '' || seen === unit || (seen === '' && this.#units.includes(unit));
    return this.#quantities.some((seen) => seen.value === value && fits(seen.unit));
  }
}
