import { type Morning, type Report, severities } from '../../domain/report.ts';
import { unnumbered } from '../recalled.ts';
import { mostListed } from './look.ts';
import { mostRules } from './night.ts';

/** The nights of several clusters as one, no longer than one cluster's. Each entry names its cluster. */
export function mergeMornings(answers: readonly { cluster: string; value: Report }[], fallbackSince: string): Morning {
  const mornings = answers.flatMap(({ cluster, value: { morning } }) => (morning ? [{ cluster, ...morning }] : []));
  const alerts = mornings
    .flatMap(({ cluster, alerts: own }) =>
      own.map((each) => ({
        ...each,
        subject: each.subject === `Alert ${each.name}` ? cluster : `${each.subject} in ${cluster}`,
      })),
    )
    .sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity) || b.times - a.times);
  const noisy = mornings
    .flatMap(({ cluster, noisy: own }) => own.map((each) => ({ ...each, name: `${each.name} in ${cluster}` })))
    .sort((a, b) => b.times - a.times);
  const logErrors = mornings
    .flatMap(({ cluster, logErrors: own }) =>
      own.map((each) => ({ ...each, workload: `${each.workload} in ${cluster}` })),
    )
    .sort((a, b) => b.perHour - a.perHour);
  const omitted = (key: keyof Morning['omitted'], listed: number): number =>
    mornings.reduce((sum, each) => sum + each.omitted[key], Math.max(0, listed - mostListed));
  return unnumbered({
    since: mornings.map(({ since }) => since).sort()[0] ?? fallbackSince,
    alerts: alerts.slice(0, mostListed),
    noisy: noisy.slice(0, mostRules),
    logErrors: logErrors.slice(0, mostListed),
    omitted: { alerts: omitted('alerts', alerts.length), logErrors: omitted('logErrors', logErrors.length) },
  });
}
