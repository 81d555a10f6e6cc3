import { uniqueBy } from '../diagnose/collections.ts';
import { inContext } from '../diagnose/kubectl.ts';
import { loadPromql } from '../diagnose/promql/parse.ts';
import type { Blindspot, World } from '../diagnose/world.ts';
import { unknown } from '../domain/reads.ts';
import type { Evidence, Gap, Report } from '../domain/report.ts';
import type { Conclusion, Runbook, RunbookRef, RunbookSet } from '../domain/runbooks.ts';
import { clip, count, sentence } from '../domain/text.ts';
import { type Citation, capText } from '../evidence/book.ts';
import type { Gate } from '../evidence/gate.ts';
import { type Match, matchRunbooks, type Occasion } from '../knowledge/runbooks/match.ts';
import { type Outcome, type Reader, runCheck } from './runbook-checks.ts';
import { concluded, findingOf, type Proof } from './runbook-finding.ts';

type Told = Pick<Report, 'alerts' | 'summary' | 'status' | 'findings' | 'evidence' | 'ruledOut'>;

export interface Applied {
  /** The fields of the report that change. */
  told: Partial<Told & Pick<Report, 'runbooks'>>;
  gaps: Gap[];
  /** What could not be read, so that a sweep does not call an earlier conclusion resolved. */
  blindspots: Blindspot[];
}

interface Trial {
  runbook: Runbook;
  conclusion: Conclusion;
  occasion: Occasion;
}

const MAX_LISTED = 5;
const MAX_TRIALS = 40;
const MAX_NOTES = 5;

function brokenFiles({ runbooks, problems }: RunbookSet): string[] {
  const used = new Set(runbooks.map(({ path }) => path));
  return problems
    .filter(({ path }) => !used.has(path))
    .map(({ path, line, detail, fix }) => `The runbook ${path} was not used. Line ${line}: ${detail} ${fix}`);
}

function unread(reason: string): Blindspot {
  return { query: { type: 'runbooks' }, read: unknown('unavailable', reason), essential: false };
}

/** Each runbook has its first turn before any has a second. */
function trialsOf(matches: readonly Match[]): Trial[] {
  return matches
    .flatMap(({ runbook, occasions }) => {
      const { conclusion } = runbook;
      return conclusion ? occasions.map((occasion, turn) => ({ runbook, conclusion, occasion, turn })) : [];
    })
    .sort((a, b) => a.turn - b.turn);
}

function gapsOf(reasons: readonly string[]): Gap[] {
  const distinct = [...new Set(reasons)];
  const more = distinct.length - MAX_NOTES;
  const rest = more > 0 ? [`${count(more, 'more problem')} with runbooks. Run "lookout runbooks check".`] : [];
  return [...distinct.slice(0, MAX_NOTES), ...rest].map((reason) => ({ source: 'runbooks', reason }));
}

function refOf({ path, title, commit, modified }: Runbook): RunbookRef {
  return { path, title, ...(commit && { commit }), ...(modified && { modified }) };
}

/** Adds to `evidence`, unless it is there, and yields the id. */
function enter(evidence: Evidence[], { source, at, ...citation }: Citation, gate: Gate): string {
  const [query, excerpt] = [inContext(citation.query, gate.cluster.context), capText(citation.excerpt)];
  const held = evidence.find((each) => each.query === query && each.excerpt === excerpt);
  const id = held?.id ?? `e${evidence.length + 1}`;
  if (!held) evidence.push({ id, source, query, at: at ?? new Date(gate.now).toISOString(), excerpt });
  return id;
}

function refutation({ path }: Runbook, outcomes: readonly Outcome[]): string | undefined {
  const failed = outcomes.find(({ holds }) => holds === false);
  if (failed?.holds !== false) return undefined;
  return `The conclusion of ${path}: "${clip(failed.claim)}" does not hold (${clip(failed.citation.excerpt)}).`;
}

/** Finds the runbooks for what code found, and makes their checks. Trouble with either is a gap. */
export async function applyRunbooks(gate: Gate, world: World, told: Told): Promise<Applied> {
  const set = await gate.read({ type: 'runbooks' });
  if (set.state === 'absent') return { told: {}, gaps: [], blindspots: [] };
  if (set.state === 'unknown') return { told: {}, gaps: gapsOf([set.reason]), blindspots: [unread(set.reason)] };
  const matches = matchRunbooks(set.value.runbooks, told.alerts, told.findings);
  const trials = trialsOf(matches);
  if (trials.length > 0) await loadPromql();

  const broken = brokenFiles(set.value);
  const blindspots = broken.map(unread);
  const read: Reader = async (query) => {
    const answer = await gate.read(query);
    if (answer.state === 'unknown') blindspots.push({ query, read: answer, essential: false });
    return answer;
  };
  const tried = await Promise.all(
    trials.slice(0, MAX_TRIALS).map(async (trial) => {
      const lookup = (name: string): string | undefined => trial.occasion.labels.get(name);
      return {
        ...trial,
        outcomes: await Promise.all(trial.runbook.checks.map((each) => runCheck(each, lookup, read))),
      };
    }),
  );

  const evidence = [...told.evidence];
  // An alert and the finding behind it often lead to the very same reads.
  const proven = uniqueBy(
    tried.filter(({ outcomes }) => outcomes.every(({ holds }) => holds)),
    ({ runbook, outcomes }) => JSON.stringify([runbook.path, outcomes]),
  );
  const proofs = proven.map(({ outcomes, ...trial }): Proof => {
    const seen = outcomes.filter((each) => each.holds !== undefined);
    return {
      ...trial,
      claims: seen.map(({ claim }) => claim),
      objects: seen.flatMap(({ object }) => object ?? []),
      evidence: [...new Set(seen.map(({ citation }) => enter(evidence, citation, gate)))],
    };
  });
  const [first, ...others] = uniqueBy(
    proofs.map((proof) => findingOf(proof, gate.cluster.name, world)),
    ({ fingerprint }) => fingerprint,
  );
  const answering = new Set(proofs.map(({ runbook }) => runbook));
  const open = tried.filter(({ runbook }) => !answering.has(runbook));
  const refuted = [...new Set(open.flatMap(({ runbook, outcomes }) => refutation(runbook, outcomes) ?? []))];
  const unchecked = open
    .filter(({ outcomes }) => !outcomes.some(({ holds }) => holds === false))
    .flatMap(({ runbook, outcomes }) =>
      outcomes.flatMap((each) =>
        'why' in each ? sentence(`A check of the runbook ${runbook.path} was not made: ${each.why}`) : [],
      ),
    );
  const skipped =
    trials.length > MAX_TRIALS ? [`Only ${MAX_TRIALS} of ${trials.length} sets of runbook checks were made.`] : [];
  const listed = new Set([...answering, ...matches.map(({ runbook }) => runbook)]);
  return {
    told: {
      runbooks: [...listed].slice(0, MAX_LISTED).map(refOf),
      evidence,
      ruledOut: [...told.ruledOut, ...refuted.slice(0, MAX_NOTES)],
      ...(first && concluded(told, [first, ...others])),
    },
    gaps: gapsOf([...skipped, ...unchecked, ...broken]),
    blindspots,
  };
}
