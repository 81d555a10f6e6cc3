import { scopesIn } from '../../evidence/logs/scopes.ts';
import type { Episode } from './episodes.ts';
import type { Reading } from './streaks.ts';

/** What all of an episode's errors name while other lines name something else: "endpoint /checkout", "shard 3". */
export function confinementOf({ streaks }: Episode, { ordinary }: Reading): string[] {
  const failing = streaks.flatMap(({ templates }) => templates);
  const from = Math.min(...streaks.map((streak) => streak.from.line));
  const others = ordinary
    .filter(({ last }) => last.line > from)
    .flatMap(({ first, last }) => [...scopesIn(first.text), ...scopesIn(last.text)]);
  const kinds = new Set(failing.flatMap(({ scope = {} }) => Object.keys(scope)));
  return [...kinds].flatMap((kind) => {
    const naming = failing.filter(({ first }) => scopesIn(first.text).some((scope) => scope.kind === kind));
    const [value, ...more] = new Set(naming.map(({ scope }) => scope?.[kind]));
    const repeated = naming.length > 2 || naming.some(({ count }) => count > 2);
    const spared = others.some((scope) => scope.kind === kind && scope.value !== value);
    return value && more.length === 0 && repeated && spared ? [`${kind} ${value}`] : [];
  });
}
