// Where connections come from: pools of our own, or the host program's, which must get each back as it lent it.
import { UsageError } from '@poly-lang/core';
import { closedError } from '@poly-lang/run';
import type { PostgresPool } from '@poly-lang/run/public';
import pg from 'pg';

const [CONNECTIONS_PER_POOL_MAX, CONNECT_TIMEOUT_MS, KEEP_ALIVE_MS] = [4, 10_000, 10_000];
/** A connection that is silent for longer is given up. `query_timeout` in the URL changes it. */
const ANSWER_MAX_MS = 60_000;
const BIGINT = 20;

/** They go with each query, since a host's pool has parsers of its own. */
const TYPES = {
  getTypeParser: (oid: number) => (oid === BIGINT ? Number : pg.types.getTypeParser(oid)),
} as pg.CustomTypesConfig;

export interface Connection {
  /** Without any credential. */
  readonly place: string;
  query(text: string, values?: readonly unknown[], timeoutMs?: number): Promise<pg.QueryResult>;
  /** One that is broken is closed, and not used again. */
  release(isBroken: boolean): void;
}

export interface Connections {
  take(use: 'read' | 'write'): Promise<Connection>;
  close(): Promise<void>;
}

const placeOf = ({ host, port, database }: pg.Client): string => `postgres://${host}:${port}/${database}`;

/** A connection that breaks fails its next query. Without a listener it would end the process too. */
const ignore = (): void => {};

function connectionOn(client: pg.PoolClient, usualTimeoutMs?: number): Connection {
  client.on('error', ignore);
  return {
    place: placeOf(client as unknown as pg.Client),
    query: (text, values = [], timeoutMs = usualTimeoutMs) =>
      client.query({ text, values: [...values], types: TYPES, query_timeout: timeoutMs } as pg.QueryConfig),
    release(isBroken) {
      if (!isBroken) client.removeListener('error', ignore);
      client.release(isBroken);
    },
  };
}

/** The URL may hold a password, so it is never quoted. */
export function placeIn(url: string): string {
  try {
    return placeOf(new pg.Client({ connectionString: url }));
  } catch {
    throw new UsageError(
      "The store's URL cannot be read. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded.",
    );
  }
}

export function ownConnections(url: string): Connections {
  const newPool = (): pg.Pool =>
    new pg.Pool({
      connectionString: url,
      max: CONNECTIONS_PER_POOL_MAX,
      query_timeout: ANSWER_MAX_MS,
      // A silent server never ends its side of a connection, and that must not keep the process alive.
      allowExitOnIdle: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      fallback_application_name: 'poly',
    }).on('error', ignore);
  // Apart, so that a flood of reads cannot keep a step, an answer or a lease from its commit.
  const pools = { read: newPool(), write: newPool() };
  const lenders = { read: lentBy(pools.read), write: lentBy(pools.write) };
  return {
    take: (use) => lenders[use].take(use),
    async close() {
      await Promise.all(Object.values(lenders).map((lender) => lender.close()));
      await Promise.all(Object.values(pools).map((pool) => pool.ending || pool.end()));
    },
  };
}

/** Once it is closed it holds nothing and waits for nothing, so the pool can be ended. */
function lentBy(pool: PostgresPool, usualTimeoutMs?: number): Connections {
  const waiting = new Set<(error: Error) => void>();
  let lentCount = 0;
  let closing: Promise<void> | undefined;
  let onAllBack = (): void => {};

  function counted(connection: Connection): Connection {
    lentCount++;
    return {
      ...connection,
      release(isBroken) {
        connection.release(isBroken);
        if (--lentCount === 0) onAllBack();
      },
    };
  }

  const take = (): Promise<Connection> =>
    new Promise((resolve, reject) => {
      if (closing) throw closedError();
      const lent = pool.connect() as Promise<pg.PoolClient>;
      // A pool waits for ever by default, even for the connection that its own caller holds.
      const timer = setTimeout(() => giveUp(new Error('its pool had no free connection for a minute')), ANSWER_MAX_MS);
      function stopWaiting(): boolean {
        clearTimeout(timer);
        return waiting.delete(giveUp);
      }
      function giveUp(error: Error): void {
        stopWaiting();
        reject(error);
      }
      waiting.add(giveUp);
      lent
        .then((client) => (stopWaiting() ? resolve(counted(connectionOn(client, usualTimeoutMs))) : client.release()))
        .catch(giveUp);
    });

  function close(): Promise<void> {
    closing ??= new Promise((resolve) => {
      // A pool that is ending never answers those in its queue.
      for (const giveUp of waiting) giveUp(closedError());
      onAllBack = resolve;
      if (lentCount === 0) resolve();
    });
    return closing;
  }
  return { take, close };
}

export const borrowedConnections = (pool: PostgresPool): Connections => lentBy(pool, ANSWER_MAX_MS);
