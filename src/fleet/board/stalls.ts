import type { StepWork } from '../../domain/tasks.ts';

/** For each replica, beside its workers. */
export const mostStalled = 120;
const usualPatienceMs = 500;

interface Stalls {
  /** The running cards whose cluster has kept them waiting. They cost no CPU, so they count against no share. */
  ids: ReadonlySet<string>;
  reachingFor(id: string): NonNullable<StepWork['reaching']>;
}

export function createStalls(onStall: () => void, patienceMs = usualPatienceMs): Stalls {
  const ids = new Set<string>();
  return {
    ids,
    reachingFor: (id) => (answer) => {
      const timer = setTimeout(() => {
        ids.add(id);
        onStall();
      }, patienceMs);
      return answer.finally(() => {
        clearTimeout(timer);
        ids.delete(id);
      });
    },
  };
}
