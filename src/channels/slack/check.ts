import type { Check } from '../../domain/checks.ts';
import { call } from './api.ts';
import type { Failure } from './failures.ts';
import type { SlackSetup } from './room.ts';

/** Tries the tokens, and reads one message, which only a member may. It posts nothing and opens no socket. */
export async function checkSlack(name: string, { http, channel, app }: SlackSetup): Promise<Check> {
  const { signal } = new AbortController();
  const failed = (key: string, { problem, fix = 'Try again in a minute.' }: Failure): Check => ({
    name,
    status: 'failed',
    detail: `${key}: ${problem}`,
    fix,
  });
  const who = await call(http, signal, ({ auth }) => auth.test());
  if (!('value' in who)) return failed('token', who);
  const history = await call(http, signal, ({ conversations }) => conversations.history({ channel, limit: 1 }));
  if (!('value' in history)) return failed(`channel ${channel}`, history);
  const socket = app && (await call(app.http, signal, ({ apps }) => apps.connections.open()));
  if (socket && !('value' in socket)) return failed('appToken', socket);
  const hears = app ? 'may listen' : 'does not listen, which needs appToken and users';
  const detail = `The app is in ${channel}, and ${hears}. Nothing was posted, so chat:write is untested.`;
  return { name, status: 'ok', detail };
}
