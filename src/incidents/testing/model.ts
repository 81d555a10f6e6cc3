import { reportAlerts } from './pipeline.ts';

export const prod = { name: 'prod', live: false, now: () => Date.now(), outage: () => undefined };

/** A whole report that code could not settle. */
export async function unsure(request, changes = {}) {
  const { report } = await reportAlerts(request, { cluster: prod });
  const cost = { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  const lists = { ruledOut: [], runbooks: [], recalled: [] };
  const at = new Date().toISOString();
  return { ...report, ...lists, at, subject: 'api', status: 'inconclusive', final: true, cost, ...changes };
}

/** Pipeline options for an engine that the test drives. `tasks` holds the runs that it has begun. */
export function drivenModel({ concurrency = 1 } = {}) {
  const world = { found: {} };
  const tasks = [];
  const run = (task) =>
    new Promise((resolve) => {
      const end = (ending, more = {}) => resolve({ ...task.trajectory, ending, ...more });
      task.signal.addEventListener('abort', () => end({ state: 'failed', reason: 'Stopped.' }));
      tasks.push({ ...task, end, answer: () => end({ state: 'answered', answer: { claims: [] } }) });
    });
  const engine = { kind: 'built-in', model: 'tiny', briefTokens: 4000, run };
  const options = {
    clusters: [prod],
    investigate: async (request) => ({ report: await unsure(request, world.found) }),
    investigateThrough: (_gate, request) => unsure(request, world.found),
    model: { consultant: { engine, use: 'auto', deadlineMs: 60_000 }, concurrency },
  };
  return { world, tasks, options };
}
