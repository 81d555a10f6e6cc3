import type { Evidence, Report } from '../../domain/report.ts';
import type { Trajectory } from '../../domain/runs.ts';
import { placeholder } from '../../evidence/redact/placeholders.ts';
import { freshNumbers, inReportNumber, mapPlaceholders } from './placeholders.ts';

interface Entry {
  evidence: Evidence;
  /** From the run's placeholder numbers to the report's. */
  rename(number: number): number;
  /** In the report, once it is there. */
  id?: string | undefined;
}

/** Each approval may be followed by a new process, whose gate numbers secrets afresh. */
function gatesOf({ steps }: Trajectory): Map<string, number> {
  const gates = new Map<string, number>();
  let gate = 0;
  for (const step of steps) {
    if (step.type === 'approval') gate++;
    if (step.type === 'tool') for (const id of step.evidence) gates.set(id, gates.get(id) ?? gate);
  }
  return gates;
}

/** Brings a run's evidence into a report, whose ids and placeholder numbers may mean other things. */
export class Annex {
  readonly evidence: Evidence[];
  readonly #entries = new Map<string, Entry>();
  readonly #fresh: ReturnType<typeof freshNumbers>;

  constructor(report: Report, trajectory: Trajectory) {
    this.evidence = [...report.evidence];
    this.#fresh = freshNumbers(report);
    const gates = gatesOf(trajectory);
    for (const evidence of trajectory.evidence) {
      const rename = (number: number): number => this.#fresh(`gate ${gates.get(evidence.id) ?? 0}`, number);
      this.#entries.set(evidence.id, { evidence, rename });
    }
    const ids = new Map(report.evidence.map(({ id, query, excerpt }) => [`${query}\n${excerpt}`, id]));
    for (const evidence of trajectory.brief.evidence) {
      const text = `${evidence.query}\n${evidence.excerpt}`;
      const restored = mapPlaceholders(text, inReportNumber);
      const id = ids.get(restored);
      const rename = id ? inReportNumber : (number: number): number => this.#fresh('brief', number);
      this.#entries.set(evidence.id, { evidence, rename, id });
    }
  }

  /** The report's ids for the run's. What the report lacks is added to `evidence`. */
  cite(ids: readonly string[]): string[] {
    return [...new Set(this.#find(ids).map((entry) => entry.id ?? this.#add(entry)))];
  }

  /** A model's text, each placeholder numbered as in the evidence that it came from, or else like no other. */
  text(text: string, ids: readonly string[] = []): string {
    return mapPlaceholders(text, (number) => {
      const holders = this.#find(ids).filter(({ evidence }) => evidence.excerpt.includes(placeholder(number)));
      const [only, ...others] = new Set(holders.map(({ rename }) => rename(number)));
      return only !== undefined && others.length === 0 ? only : this.#fresh(`text ${text}`, number);
    });
  }

  #find(ids: readonly string[]): Entry[] {
    return ids.flatMap((id) => this.#entries.get(id) ?? []);
  }

  #add(entry: Entry): string {
    const { evidence, rename } = entry;
    const last = this.evidence.reduce((most, { id }) => Math.max(most, Number(id.slice(1)) || 0), 0);
    const id = `e${last + 1}`;
    const [query, excerpt] = [mapPlaceholders(evidence.query, rename), mapPlaceholders(evidence.excerpt, rename)];
    this.evidence.push({ ...evidence, id, query, excerpt });
    entry.id = id;
    return id;
  }
}
