import { type Ref, refKey } from '../domain/objects.ts';
import { type Severity, severities } from '../domain/report.ts';
import { compareText } from '../domain/text.ts';
import { isGeneral } from './analyzers/errors/general.ts';
import { alertAnalyzers } from './analyzers/registry.ts';
import { type Chain, chainsFrom } from './chains.ts';
import { findChange } from './changes/find.ts';
import { groupBy, maxBy, uniqueBy } from './collections.ts';
import { examine } from './examine.ts';
import type { Blame, Fault } from './fault.ts';
import { faultKey } from './fault.ts';
import { dependentsOf } from './graph/dependents.ts';
import { isReady, isWorkload } from './graph/workloads.ts';
import { guarded } from './guarded.ts';
import type { World } from './world.ts';

/** One root cause, with all that follows from it. */
export interface Diagnosis {
  fault: Fault;
  /** That of the worst thing it causes. */
  severity: Severity;
  /** From the symptom that was asked about, or else the farthest one. */
  chain: Chain;
  affected: { object: Ref; symptom: string }[];
  change?: Blame;
}

/** Looks ahead, given every fault found so far. `refuted` holds the keys of projected faults that will not come true. */
export type Foresee = (world: World, found: readonly Fault[]) => { faults: Fault[]; refuted: ReadonlySet<string> };

/**
 * The root causes of whatever is wrong with the subjects, the likeliest first.
 * With `whole`, the subjects are all there is, so nothing else needs to be searched for victims.
 */
export function diagnose(world: World, subjects: readonly Ref[], whole: boolean, foresee?: Foresee): Diagnosis[] {
  const chainsOf = (refs: readonly Ref[]): Chain[] =>
    refs.flatMap((ref) => examine(world, ref)).flatMap((fault) => chainsFrom(world, fault));
  const ofSubjects = chainsOf(subjects);
  const ofAlerts = examineAlerts(
    world,
    ofSubjects.map(({ root }) => root),
  ).flatMap((fault) => chainsFrom(world, fault));
  const asked = groupBy(withForecasts(world, [...ofSubjects, ...ofAlerts], foresee), ({ root }) => faultKey(root));
  const broken = [...asked.values()]
    .flat()
    .filter(({ root }) => root.severity !== 'info')
    .flatMap(({ root, steps }) => [root.object, ...steps.map(({ fault }) => fault.object)]);
  const nearby = whole
    ? []
    : world.optional(() =>
        chainsOf(uniqueBy(broken, refKey).flatMap((ref) => guarded(world, ref, () => dependentsOf(world, ref)))),
      );
  const others = groupBy(nearby, ({ root }) => faultKey(root));
  // An idle backend is no fault until somebody asks why its Service is down, or an alert does.
  const pointed =
    !whole && subjects.length <= 3 && (world.alerts.length > 0 || subjects.some((ref) => !isWorkload(ref)));
  return [...asked]
    .map(([key, chains]) => conclude(world, chains, others.get(key) ?? [], pointed))
    .sort(likeliestFirst);
}

function withForecasts(world: World, chains: Chain[], foresee: Foresee | undefined): Chain[] {
  if (!foresee) return chains;
  const found = chains.flatMap(({ root, steps }) => [root, ...steps.map(({ fault }) => fault)]);
  const { faults, refuted } = foresee(world, found);
  const known = new Set(found.map(faultKey));
  return [
    ...chains.filter(({ root, steps }) => !root.projected || steps.length > 0 || !refuted.has(faultKey(root))),
    ...faults.filter((fault) => !known.has(faultKey(fault))).flatMap((fault) => chainsFrom(world, fault)),
  ];
}

/** Alerts of one name come from one rule, so a few of each stand for the rest. */
function examineAlerts(world: World, roots: Fault[]): Fault[] {
  const sample = [...groupBy(world.alerts, ({ labels }) => labels.alertname ?? '').values()].flatMap((alerts) =>
    alerts.slice(0, 3),
  );
  return sample.slice(0, 12).flatMap((alert) => {
    const found = [...roots];
    const ref = { namespace: '', group: '', kind: 'Alert', name: alert.labels.alertname ?? '' };
    for (const analyze of alertAnalyzers) found.push(...guarded(world, ref, () => analyze(alert, world, found)));
    return found.slice(roots.length);
  });
}

function conclude(world: World, asked: Chain[], others: Chain[], pointed: boolean): Diagnosis {
  const chain = maxBy(asked, ({ steps }) => steps.length) as Chain;
  const fault = chain.root;
  const all = [...asked, ...others];
  const symptoms = all.flatMap(({ steps }) => steps.map((step) => step.fault).reverse());
  const victims = [...all.map(({ root }) => root), ...symptoms].flatMap((each) => each.victims ?? []);
  const affected = uniqueBy([...symptoms, ...victims], ({ object }) => refKey(object))
    .filter(({ object }) => refKey(object) !== refKey(fault.object))
    .map(({ object, symptom }) => ({ object, symptom }));
  const felt = new Set(
    [fault, ...symptoms]
      .filter((each) => !each.onlySymptom || (pointed && fault.confidence !== 'low'))
      .map(({ severity }) => severity),
  );
  const severity = severities.find((level) => felt.has(level)) ?? 'info';
  const [change] = guarded(world, fault.object, () => [
    world.optional(() =>
      findChange(
        fault,
        world,
        affected.map(({ object }) => object),
      ),
    ),
  ]);
  return { fault, severity, chain, affected, change };
}

function likeliestFirst(a: Diagnosis, b: Diagnosis): number {
  const rank = ({ fault, severity, affected, change }: Diagnosis): number[] => [
    Number(severity === 'info'),
    Number(fault.confidence === 'low'),
    severities.indexOf(severity),
    -affected.length,
    Number(fault.confidence !== 'high'),
    Number(!change),
    // A pod that is down says more than one that only logs errors, and a named error more than any error.
    Number(fault.site !== undefined && isReady(fault.site.pod)),
    Number(isGeneral(fault)),
  ];
  const [ours, theirs] = [rank(a), rank(b)];
  const difference = ours.map((value, index) => value - (theirs[index] ?? 0)).find((value) => value !== 0);
  return difference ?? compareText(faultKey(a.fault), faultKey(b.fault));
}
