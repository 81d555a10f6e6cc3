import type { Ticket } from '../../domain/task-queue.ts';
import type { Claim } from '../../domain/work.ts';

/** For each replica. The shares below hold for all replicas together. */
export const workers = 8;
const perRequest = 6;
const perCluster = 2;
/** Clusters that hang would otherwise take all workers again at each retry. */
const forRetries = 4;

export interface Turn extends Claim {
  /** Running cards that count only against their own cluster. */
  stalled?: ReadonlySet<string>;
}

/** The queued cards to start now: first those of the request that has the fewest running, then the oldest. */
export function nextUp(tickets: readonly Ticket[], { limit, now, stalled }: Turn): Ticket[] {
  const byRequest = new Map<string, number>();
  const byCluster = new Map<string | null, number>();
  let retries = 0;

  function take({ id, request, cluster, attempts }: Ticket): void {
    if (cluster !== null) byCluster.set(cluster, (byCluster.get(cluster) ?? 0) + 1);
    if (stalled?.has(id)) return;
    byRequest.set(request, (byRequest.get(request) ?? 0) + 1);
    if (attempts > 0) retries += 1;
  }

  const load = ({ request }: Ticket): number => byRequest.get(request) ?? 0;
  const fits = (ticket: Ticket): boolean =>
    load(ticket) < perRequest &&
    (byCluster.get(ticket.cluster) ?? 0) < perCluster &&
    (ticket.attempts === 0 || retries < forRetries);

  for (const ticket of tickets) if (ticket.state === 'running' && ticket.dueAt > now) take(ticket);
  const due = tickets.filter(({ state, dueAt }) => state === 'queued' && dueAt <= now);
  const chosen: Ticket[] = [];
  while (chosen.length < limit) {
    const [first, ...others] = due.filter((ticket) => fits(ticket) && !chosen.includes(ticket));
    if (!first) break;
    const next = others.reduce((best, each) => (load(each) < load(best) ? each : best), first);
    take(next);
    chosen.push(next);
  }
  return chosen;
}
