import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from 'kysely';
import pg from 'pg';
import { messageOf } from '../domain/errors.ts';
import { DatabaseUnavailable } from '../domain/work.ts';
import { bindable } from './bindable.ts';
import type { Database } from './schema.ts';

const answerWithinMs = 10_000;

/**
 * Every transaction takes one lock, so those of all replicas run one at a time. A replica that freezes while it holds
 * the lock is cut off before the others give up waiting. Nothing is set on the session, which a pooler may share.
 */
const begin = `begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '5s';
  set local statement_timeout = '9s';
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off';
  select pg_advisory_xact_lock(hashtext('lookout'))`;

/** SQLSTATEs of a lost connection, a lack of resources, a shutdown or timeout, an I/O error, and a standby. */
const outage = /^(08|53|57|58|25P03|25006)/;

const types = new pg.TypeOverrides();
for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);

/** Without a cause, because the driver's errors refer to its client and so to the password. */
function unavailable(error: unknown): DatabaseUnavailable {
  const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
  return new DatabaseUnavailable(`PostgreSQL failed: ${reason}`);
}

class Connection implements DatabaseConnection {
  readonly client: pg.PoolClient;
  failure: DatabaseUnavailable | undefined;

  constructor(client: pg.PoolClient) {
    this.client = client;
  }

  async executeQuery<R>({ sql, parameters }: CompiledQuery): Promise<QueryResult<R>> {
    if (this.failure) throw this.failure;
    const values = parameters.map((value) => (Array.isArray(value) ? value.map(bindable) : bindable(value)));
    try {
      const { rows = [], rowCount, command } = await this.client.query(sql, values);
      if (sql === 'commit' && command !== 'COMMIT') throw new Error('the transaction was rolled back');
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      if (error instanceof pg.DatabaseError && !outage.test(error.code ?? '')) throw error;
      this.failure = unavailable(error);
      throw this.failure;
    }
  }

  streamQuery(): never {
    throw new Error('The store does not stream.');
  }
}

/** Kysely's own driver would return a connection that timed out to the pool, and wait on it again to roll back. */
function driverFor(pool: pg.Pool): Driver {
  async function run(connection: DatabaseConnection, text: string): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw(text));
  }

  return {
    init: async () => undefined,
    acquireConnection: () =>
      pool.connect().then(
        (client) => new Connection(client),
        (error: unknown) => Promise.reject(unavailable(error)),
      ),
    beginTransaction: (connection) => run(connection, begin),
    commitTransaction: (connection) => run(connection, 'commit'),
    // A failed connection is closed on release, which rolls back too.
    rollbackTransaction: (connection) => run(connection, 'rollback').catch(() => undefined),
    releaseConnection: async ({ client, failure }: Connection) => client.release(failure),
    async destroy() {
      const ended = new AbortController();
      await Promise.race([pool.end(), sleep(1000, undefined, ended)]).finally(() => ended.abort());
    },
  };
}

/** Connects when first used, and again after any failure. */
export function openPostgres(url: string, timeoutMs = answerWithinMs): Database {
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'lookout',
    max: 6,
    connectionTimeoutMillis: timeoutMs,
    query_timeout: timeoutMs,
    keepAlive: true,
    allowExitOnIdle: true,
    types,
  });
  // An error event with no listener ends the process. The next query reports the failure.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  return new Kysely({
    dialect: {
      createDriver: () => driverFor(pool),
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
  });
}
