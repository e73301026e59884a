// Grants, mandates and the like, as they stand. Filing one changes `rules.standing`, which every transaction reads
// anyway, so what was read and verified is kept until that or the keyrings change.
import { Failure, type JsonObject } from '@poly-lang/core';
import {
  CHAIN_LINKS_MAX,
  type Chain,
  type Grant,
  type Mandate,
  readGrant,
  readMandate,
  type Standing,
} from '@poly-lang/gate';
import {
  digestOf,
  type KeyEntry,
  type Keyrings,
  orFailure,
  type RecordType,
  readUnverified,
  unseal,
  verifyRecord,
} from '@poly-lang/trust';
import { derivedId } from '../kernel/ids.ts';
import { readRow, selectRows } from '../store/read.ts';
import type { RecordRow } from '../store/rows.ts';
import type { Rules } from '../store/rules.ts';
import { dispensably } from '../store/savepoint.ts';
import type { Work } from '../store/work.ts';

/** Agents' names come from outside. */
const SUBJECTS_KEPT_MAX = 10_000;

/**
 * What records are found by: a grant by its credential, a mandate by its agent, a revocation by its record, an
 * adjudication by its machine, a verdict by its intent.
 */
export const subjectOf = (what: 'credential' | 'agent' | 'record' | 'machine' | 'intent', name: string): string =>
  derivedId(what, name);

/** Newest first. */
export async function rowsAbout({ session }: Pick<Work, 'session'>, subject: string): Promise<RecordRow[]> {
  const rows = await selectRows(session, 'records', 'WHERE subject = $1 ORDER BY id', [subject]);
  return rows.sort((a, b) => b.storedAt - a.storedAt);
}

export type Reader<Body> = (body: JsonObject) => Body;

/** Throws `Failure` unless it counts in this store, with the keyrings as they are. */
export function openRecord<Body extends { readonly store: string }>(
  { envelope, type }: Pick<RecordRow, 'envelope' | 'type'>,
  read: Reader<Body>,
  { project, id }: Rules,
  keyrings: Keyrings,
): { readonly signer: KeyEntry; readonly body: Body } {
  const { signer, body: json } = verifyRecord(envelope, { type: type as RecordType, project, keyrings });
  const body = read(json);
  if (body.store !== id) throw new Failure(`The ${type} was signed for another store. Sign one for this store.`);
  return { signer, body };
}

/** Undefined if it cannot even be read. `ledger verify` reports such a row. */
export function standingOf<Body extends { readonly store: string }>(
  row: RecordRow,
  read: Reader<Body>,
  rules: Rules,
  keyrings: Keyrings,
): Standing<Body> | undefined {
  const { id } = row;
  if (digestOf(row.envelope) !== id) return undefined;
  const opened = orFailure(() => openRecord(row, read, rules, keyrings));
  if (!(opened instanceof Failure)) return { id, by: opened.signer.name, body: opened.body, flaw: null };
  const claimed = orFailure(() => {
    const { signedBy, body } = readUnverified(row.envelope, row.type as RecordType);
    return { by: signedBy, body: read(body) };
  });
  return claimed instanceof Failure ? undefined : { id, ...claimed, flaw: `does not count. ${opened.message}` };
}

/** A revocation was verified when it was filed, and stays, whatever becomes of its signer's key. */
async function isRevoked({ session }: Work, id: string): Promise<boolean> {
  const found = await session.all('SELECT id FROM poly_records WHERE subject = $1 LIMIT 1', [subjectOf('record', id)]);
  return found.length > 0;
}

export async function grantIn(work: Work, row: RecordRow, keyrings: Keyrings): Promise<Standing<Grant> | undefined> {
  const grant = row.type === 'grant' ? standingOf(row, readGrant, work.rules, keyrings) : undefined;
  return grant && (await isRevoked(work, row.id)) ? { ...grant, flaw: 'is revoked' } : grant;
}

async function linkIn(work: Work, row: RecordRow, keyrings: Keyrings): Promise<Standing<Mandate> | undefined> {
  const link = standingOf(row, readMandate, work.rules, keyrings);
  // Only a person's record may start a chain.
  if (!link || row.type !== (link.body.parent === null ? 'mandate' : 'delegation')) return undefined;
  if (await isRevoked(work, row.id)) return { ...link, flaw: 'is revoked' };
  const { key } = link.body;
  return key === null || keyrings.find(key)?.revoked === false
    ? link
    : { ...link, flaw: 'is for a key that is revoked' };
}

/** It is short of its start if a link is lost, and empty if the row is no mandate. */
export async function chainTo(work: Work, last: RecordRow, keyrings: Keyrings): Promise<Chain> {
  const chain: Standing<Mandate>[] = [];
  for (let row: RecordRow | undefined = last; row && chain.length < CHAIN_LINKS_MAX; ) {
    const link = await linkIn(work, row, keyrings);
    if (!link) break;
    chain.unshift(link);
    row = link.body.parent === null ? undefined : await readRow(work.session, 'records', link.body.parent);
  }
  return chain;
}

/** Those that expired long ago are not verified again and again. The newest is kept, to say what became of it. */
function withoutExpired(rows: readonly RecordRow[], now: number): RecordRow[] {
  return rows.filter(({ envelope }, at) => {
    const { expiresAt } = Object(unseal(envelope)?.payload.body) as JsonObject;
    return at === 0 || (typeof expiresAt === 'number' && now < expiresAt);
  });
}

export interface StandingRecords {
  /** The keyrings, read once for a transaction. */
  keyrings(work: Work): Keyrings;
  /** What `read` makes of the records with this subject, which it is given newest first. A failure leaves the transaction whole. */
  about<Result>(
    work: Work,
    subject: string,
    read: (rows: readonly RecordRow[], keyrings: Keyrings) => Promise<Result>,
  ): Promise<Result>;
  grantsOf(work: Work, credential: string): Promise<readonly Standing<Grant>[]>;
  chainsOf(work: Work, agent: string): Promise<readonly Chain[]>;
}

async function readEach<Item, Result>(
  items: readonly Item[],
  read: (item: Item) => Promise<Result | undefined>,
): Promise<Result[]> {
  const results: (Result | undefined)[] = [];
  for (const item of items) results.push(await read(item));
  return results.filter((each) => each !== undefined);
}

export function createStanding(readKeyrings: () => Keyrings): StandingRecords {
  const seen = new WeakMap<Work, Keyrings>();
  let kept: { version: string | undefined; keyrings: Keyrings; results: Map<string, unknown> } | undefined;

  function keyrings(work: Work): Keyrings {
    const found = seen.get(work) ?? readKeyrings();
    seen.set(work, found);
    return found;
  }

  async function remembered<Result>(work: Work, key: string, make: () => Promise<Result>): Promise<Result> {
    const [version, now] = [work.rules.standing, keyrings(work)];
    if (!kept || kept.version !== version || kept.keyrings !== now || kept.results.size >= SUBJECTS_KEPT_MAX)
      kept = { version, keyrings: now, results: new Map() };
    const { results } = kept;
    if (!results.has(key)) results.set(key, await make());
    return results.get(key) as Result;
  }

  return {
    keyrings,
    about: (work, subject, read) =>
      remembered(work, subject, async () =>
        read(await dispensably(work.session, () => rowsAbout(work, subject)), keyrings(work)),
      ),
    grantsOf: (work, credential) =>
      remembered(work, `credential ${credential}`, async () =>
        readEach(withoutExpired(await rowsAbout(work, subjectOf('credential', credential)), work.now), (row) =>
          grantIn(work, row, keyrings(work)),
        ),
      ),
    chainsOf: (work, agent) =>
      remembered(work, `agent ${agent}`, async () => {
        const chains = await readEach(
          withoutExpired(await rowsAbout(work, subjectOf('agent', agent)), work.now),
          (row) => chainTo(work, row, keyrings(work)),
        );
        return chains.filter((chain) => chain.at(-1)?.body.agent === agent);
      }),
  };
}
