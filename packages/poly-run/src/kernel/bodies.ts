// The bodies that `Content` values name. They are kept apart from the ledger, so they can be erased.

import { showNumber, suggestion } from '@poly-lang/core';
import { digestOf, sha256 } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import { governing } from '../gate/governor.ts';
import { readRow } from '../store/read.ts';
import type { BodyRow, Cause } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { causeOf } from './cause.ts';
import type { Caller, Context } from './context.ts';
import { isBodyId, optionalName } from './ids.ts';
import type { Program } from './programs.ts';
import type { Body, BodyOptions } from './results.ts';

export const BODY_BYTES_MAX = 8 * 2 ** 20;

/** Who may name the source has been settled. */
export async function storeBody(
  context: Context,
  cause: Cause,
  given: Uint8Array | string,
  options: BodyOptions,
  inherits?: BodyRow['inherits'],
): Promise<string> {
  if (typeof given !== 'string' && !(given instanceof Uint8Array))
    throw new RuntimeError('bad-request', 'A body is a string or a Uint8Array.');
  const bytes = Buffer.from(given);
  if (bytes.length > BODY_BYTES_MAX)
    throw new RuntimeError('too-large', `A body is at most ${showNumber(BODY_BYTES_MAX)} bytes. Store it in parts.`);
  const facts = {
    source: optionalName('source', options.source) ?? 'caller',
    audience: optionalName('audience', options.audience) ?? null,
    owner: optionalName('owner', options.owner) ?? null,
    inherits,
  };
  const salt = context.randomId();
  const id = digestOf({ ...facts, salt, sha256: sha256(bytes) });
  async function run(work: Work): Promise<string> {
    work.put('bodies', { id, ...facts, cause, size: bytes.length, createdAt: work.now, erasedAt: null });
    work.put('bytes', { id, base64: bytes.toString('base64'), salt });
    return id;
  }
  // Alone, since a group of them could be gigabytes.
  return context.committer.alone('shared', { name: 'body', instances: [], run });
}

/** The gate goes by the governor's trust in a source, so a key that it no longer lists cannot use an older process. */
async function isListed(context: Context, source: string, key: string): Promise<boolean> {
  const entryIn = ({ build }: Program) => build.manifest.sources.find(({ name }) => name === source);
  if (!entryIn(context.program)?.keys.includes(key)) return false;
  const latest = entryIn(await context.look((work) => governing(context, work)));
  return !latest?.trusted || latest.keys.includes(key);
}

/** The gate would deny such a body wherever it went, and long after the slip was made. */
async function refuseStrayAudience(context: Context, audience: string | undefined): Promise<void> {
  const own = context.program.build.manifest.audiences;
  if (audience === undefined || !own || own.includes(audience)) return;
  const { build } = await context.look((work) => governing(context, work));
  if (build.manifest.audiences?.includes(audience)) return;
  const advice = suggestion(audience, own);
  throw new RuntimeError('bad-request', `The program declares no audience ${JSON.stringify(audience)}; ${advice}`);
}

export async function putBody(
  context: Context,
  caller: Caller,
  bytes: Uint8Array | string,
  options: BodyOptions,
): Promise<string> {
  const source = optionalName('source', options.source) ?? 'caller';
  if (caller.kind !== 'host' && source !== 'caller' && !(await isListed(context, source, caller.name))) {
    throw new RuntimeError(
      'forbidden',
      `poly.json does not list ${caller.name} for the source ${JSON.stringify(source)}. Leave \`source\` out, or list the key under \`sources\`.`,
    );
  }
  await refuseStrayAudience(context, optionalName('audience', options.audience));
  return storeBody(context, causeOf(caller), bytes, options);
}

/** Undefined if there is none, or it was erased. */
export async function readBody({ database }: Pick<Context, 'database'>, id: string): Promise<Body | undefined> {
  const row = isBodyId(id) ? await readRow(database.reader, 'bodies', id) : undefined;
  const kept = row && (await readRow(database.reader, 'bytes', id));
  if (!row || !kept) return undefined;
  const { source, audience, owner, inherits, createdAt } = row;
  const bytes = Buffer.from(kept.base64, 'base64');
  if (digestOf({ source, audience, owner, inherits, salt: kept.salt, sha256: sha256(bytes) }) !== id)
    throw new Error(`the body ${id} was changed in the store`);
  return { id, source, audience, owner, createdAt, bytes };
}
