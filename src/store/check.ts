import { access, constants, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Check } from '../domain/checks.ts';
import { messageOf } from '../domain/errors.ts';
import { checkPostgresUrl, obstacles } from './open.ts';

type Outcome = Omit<Check, 'name'>;

const postgresFixes: [code: RegExp, fix: string][] = [
  [/^(ENOTFOUND|EAI_)/, 'Correct the host in storage.url.'],
  [/^ECONNREFUSED/, 'Check the port in storage.url, and that PostgreSQL is running.'],
  [/CERT|SIGNATURE/, "Add sslrootcert=FILE to storage.url, and use a host name that is in the server's certificate."],
  [/^28/, 'Correct the user, password and sslmode in storage.url, or allow them in pg_hba.conf.'],
  [/^3D/, 'Create the database, or correct its name in storage.url.'],
];

/** Undefined if there is no such file. */
async function headOf(path: string): Promise<string | undefined> {
  const file = await open(path, 'r+').catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
  if (!file) return undefined;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(15), 0, 15, 0).finally(() => file.close());
  return buffer.toString('latin1', 0, bytesRead);
}

async function checkFile(path: string): Promise<Outcome> {
  const fix = 'Point storage.url at a database that Lookout can write, in a directory that it can write.';
  try {
    await access(dirname(path), constants.W_OK | constants.X_OK);
    const head = await headOf(path);
    if (head && head !== 'SQLite format 3') return { status: 'failed', detail: `${path} is not a database.`, fix };
    return { status: 'ok', detail: `${path} can be ${head === undefined ? 'created' : 'written'}.` };
  } catch (error) {
    const obstacle = obstacles[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    return { status: 'failed', detail: `${path} cannot be written: ${obstacle}.`, fix };
  }
}

async function checkPostgres(url: string, timeoutMs: number): Promise<Outcome> {
  checkPostgresUrl(url);
  const { default: pg } = await import('pg');
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs });
  client.on('error', () => undefined);
  const where = `PostgreSQL at ${client.host}:${client.port}`;
  try {
    await client.connect();
    const { rows } = await client.query<{ frozen: boolean; creates: boolean }>(
      `select current_setting('transaction_read_only') = 'on' as frozen,
        has_database_privilege(current_database(), 'create') as creates`,
    );
    if (rows[0]?.frozen)
      return { status: 'failed', detail: `${where} is read-only.`, fix: 'Point storage.url at the primary.' };
    if (rows[0]?.creates) return { status: 'ok', detail: `${where} answers.` };
    const detail = `${where} answers, but this user may not create schemas, as the first start and upgrades do.`;
    return { status: 'warning', detail, fix: 'Make the user the owner of the database.' };
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const fix = postgresFixes.find(([pattern]) => pattern.test(code))?.[1];
    const detail = `${where} failed: ${messageOf(error) || code}.`;
    return {
      status: 'failed',
      detail,
      fix: fix ?? 'Check storage.url, and that firewalls and NetworkPolicies allow it.',
    };
  } finally {
    void client.end().catch(() => undefined);
  }
}

/** Whether `serve` could use the database. It creates, locks and migrates nothing, so it is safe beside a server. */
export async function checkStorage(url: string, timeoutMs: number): Promise<Check> {
  const checking = url.startsWith('sqlite:') ? checkFile(url.slice('sqlite:'.length)) : checkPostgres(url, timeoutMs);
  const outcome = await checking.catch((error: unknown): Outcome => ({ status: 'failed', detail: messageOf(error) }));
  return { name: 'storage', ...outcome };
}
