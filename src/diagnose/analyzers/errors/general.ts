import type { Fault } from '../../fault.ts';

const general =
  /^(app-crash|init-container-(failing|waiting)|sidecar-failing|job-(failed|deadline-exceeded)|\w+-probe-failing|errors?-.*|work-stopped|workload-unavailable)$/;

/** The cause says how a container fails and not yet why, so what the container said may name a more exact one. */
export function isGeneral({ cause, severity }: Fault): boolean {
  return severity !== 'info' && general.test(cause);
}
