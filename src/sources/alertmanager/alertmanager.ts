import { z } from 'zod';
import type { HttpService } from '../../domain/http.ts';
import type { ActiveAlerts } from '../../domain/incidents.ts';
import type { ReadContext } from '../../domain/ports.ts';
import { present, type Read, unknown } from '../../domain/reads.ts';
import { JsonApi } from '../json-api.ts';

/** `uptime` is the time of its start. */
const status = z.object({ uptime: z.string().refine((text) => !Number.isNaN(Date.parse(text))) });
const alerts = z.array(z.object({ fingerprint: z.string(), generatorURL: z.string().optional() }));
const everything = { active: 'true', silenced: 'true', inhibited: 'true', unprocessed: 'true' };

/** Reads the alerts that an Alertmanager holds. It never throws. */
export function activeAlerts(service: HttpService): (context: ReadContext) => Promise<Read<ActiveAlerts>> {
  const api = new JsonApi('Alertmanager', service);

  return async (context) => {
    async function get<T>(path: string, schema: z.ZodType<T>, query = {}): Promise<Read<T>> {
      const answer = await api.get(`/api/v2/${path}`, query, context);
      return answer.state === 'present' ? api.parse(answer.value, schema) : answer;
    }

    const before = await get('status', status);
    if (before.state !== 'present') return before;
    const listed = await get('alerts', alerts, everything);
    if (listed.state !== 'present') return listed;
    const after = await get('status', status);
    if (after.state !== 'present') return after;
    const run = after.value.uptime;
    if (run !== before.value.uptime) return unknown('failed', 'Alertmanager restarted, or another replica answered.');
    return present({ run, startedAt: Date.parse(run), alerts: listed.value });
  };
}
