// A root signs the heads that have moved since the root before it, whose hash it holds. So the last root covers every
// head, and sealing costs what has changed, however large the store is.
import { byText, canonicalJson } from '@poly-lang/core';
import { digestOf, sha256 } from '@poly-lang/trust';
import { type RuntimeKey, type Signed, signed } from '../restore/runtime-key.ts';
import { Conflict, type Session } from '../store/database.ts';
import type { Work } from '../store/work.ts';
import type { Head } from './events.ts';

/** Of commits, each of which has a batch's heads. */
const COMMITS_PER_ROOT_MAX = 2000;
/** Hashing more would stall the process, and PostgreSQL ends a transaction that is idle for long. */
const HEADS_PER_ROOT_MAX = 20_000;

export interface Root {
  readonly project: string;
  /** From 1. */
  readonly number: number;
  readonly prev: string | null;
  readonly at: number;
  readonly merkle: string;
}

/** `hash` is the SHA-256 of the stored `body`, which is the canonical JSON of a `Signed<Root>`. */
export interface RootMark {
  readonly number: number;
  readonly hash: string;
}

/** Leaves are digests of lists and nodes of hexadecimal text, so neither can pass for the other. */
export function merkleRoot(heads: readonly Head[]): string {
  let level = heads.map(digestOf);
  while (level.length > 1) {
    const below = level;
    level = Array.from({ length: Math.ceil(below.length / 2) }, (_, at) =>
      2 * at + 1 < below.length ? sha256(below[2 * at] + below[2 * at + 1]) : below[2 * at],
    );
  }
  return level[0];
}

export async function lastRoot(session: Session): Promise<RootMark | null> {
  const [last] = await session.all<RootMark>('SELECT number, hash FROM poly_roots ORDER BY number DESC LIMIT 1');
  return last ? { number: last.number, hash: last.hash } : null;
}

export async function hasUnsealed(session: Session): Promise<boolean> {
  return (await session.all('SELECT number FROM poly_unsealed LIMIT 1')).length > 0;
}

/** Adds a root if any head has moved. True if more are waiting. */
export async function seal({ session, now, rules }: Work, key: RuntimeKey): Promise<boolean> {
  const last = await lastRoot(session);
  const commits = await session.all<{ number: number; heads: string }>(
    `SELECT number, heads FROM poly_unsealed ORDER BY number LIMIT ${COMMITS_PER_ROOT_MAX}`,
  );
  if (commits.length === 0) return false;
  const latest = new Map<string, Head>();
  const taken: number[] = [];
  for (const commit of commits) {
    if (latest.size >= HEADS_PER_ROOT_MAX) break;
    for (const head of JSON.parse(commit.heads) as Head[])
      if (head[1] > (latest.get(head[0])?.[1] ?? 0)) latest.set(head[0], head);
    taken.push(commit.number);
  }
  const heads = [...latest.values()].sort(([a], [b]) => byText(a, b));
  const number = (last?.number ?? 0) + 1;
  const root: Root = { project: rules.project, number, prev: last?.hash ?? null, at: now, merkle: merkleRoot(heads) };
  const body = canonicalJson(signed(key, 'root', root) satisfies Signed<Root>);
  const sql = 'INSERT INTO poly_roots VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING';
  if ((await session.run(sql, [number, sha256(body), body, JSON.stringify(heads)])) !== 1) throw new Conflict();
  // By name and not by range: on PostgreSQL a lower number may be committed after these were read.
  await session.remove('poly_unsealed', 'number', taken);
  return taken.length < commits.length || commits.length === COMMITS_PER_ROOT_MAX;
}
