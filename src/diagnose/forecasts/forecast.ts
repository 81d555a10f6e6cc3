import type { Ref } from '../../domain/objects.ts';
import { uniqueBy } from '../collections.ts';
import type { Foresee } from '../diagnose.ts';
import { faultKey } from '../fault.ts';
import { guarded } from '../guarded.ts';
import { DAY, timeOf } from '../time.ts';
import { certificatesRunningOut } from './certificates.ts';
import { filling } from './filling.ts';
import { gauges } from './gauges.ts';
import { quotasByAge } from './quotas.ts';
import { type Sight, topicOf } from './sight.ts';

/** A finding that the previous sweep left open. */
interface Earlier {
  object: Ref;
  cause: string;
  firstSeen: string;
  basis: { sources: readonly string[] };
}

const foreseen = /-filling$|^memory-leak$|^certificate-expir/;
/** After this long, a sweep without Prometheus lets go of a forecast that rested on it. */
const KEPT = 14 * DAY;

/** What will run out in a namespace, or without one in the cluster. See docs/forecasts.md. */
export function forecasts(namespace: string | undefined, before: readonly Earlier[]): Foresee {
  const earlier = before.filter(({ cause }) => foreseen.test(cause));
  const open = new Set(earlier.map(topicOf));
  return (world, found) => {
    const needsMetrics = earlier.some(
      ({ basis, firstSeen }) => basis.sources.includes('prometheus') && world.now - (timeOf(firstSeen) ?? 0) < KEPT,
    );
    const sight: Sight = { world, namespace: namespace ?? '', found, open, needsMetrics };
    const safely = <T>(name: string, look: () => T[]): T[] =>
      world.optional(() => guarded(world, { group: '', kind: 'Forecast', namespace: '', name }, look));
    const measured = gauges.flatMap((gauge) => safely('growth', () => filling(sight, gauge)));
    const verdicts = [
      ...measured.sort((a, b) => (a.left ?? 0) - (b.left ?? 0)),
      ...safely('quotas', () => quotasByAge(sight)),
    ];
    const faults = uniqueBy(
      [...verdicts.flatMap(({ fault }) => fault ?? []), ...safely('certificates', () => certificatesRunningOut(sight))],
      faultKey,
    );
    const confirmed = new Set(faults.map(faultKey));
    return { faults, refuted: new Set(verdicts.map(({ key }) => key).filter((key) => !confirmed.has(key))) };
  };
}
