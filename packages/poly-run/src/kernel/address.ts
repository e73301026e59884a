// A caller names an instance by its id, or by its machine and key.
import { didYouMean } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';
import type { Context } from './context.ts';
import { isInstanceId, keyedId, noInstance, optionalName } from './ids.ts';
import type { KeyAddress } from './keyed.ts';
import { machineNamed } from './programs.ts';

const PARTS = ['machine', 'key', 'create'];

export interface Addressed {
  readonly id: string;
  /** Where it was named by them. */
  readonly keyed?: Required<KeyAddress>;
}

/** A `key` that was left undefined must not come to mean one instance that all such callers share. */
function keyAddressOf(given: object): Required<KeyAddress> {
  const stray = Object.keys(given).find((name) => !PARTS.includes(name));
  const { machine, key, create = false } = given as Partial<KeyAddress>;
  if (stray === undefined && typeof machine === 'string' && typeof create === 'boolean')
    return { machine, key: optionalName('key', key ?? null) as string, create };
  const advice = stray === undefined ? '' : ` It has no \`${stray}\`; ${didYouMean(stray, PARTS) ?? 'remove it.'}`;
  throw new RuntimeError(
    'bad-request',
    `An instance is named by its id, or by { machine, key }, with \`create: true\` to make it if need be.${advice}`,
  );
}

/** It does not look in the store. */
export function readAddress({ program }: Context, given: string | KeyAddress): Addressed {
  if (typeof given !== 'object' || given === null) {
    if (!isInstanceId(given)) throw noInstance(given);
    return { id: given };
  }
  const keyed = keyAddressOf(given);
  return { id: keyedId(program.build.manifest.project, keyed.machine, keyed.key), keyed };
}

/** The machine is looked for only now, since an instance of one that only an older build has can still be addressed. */
export function refuseAbsent({ program }: Context, { id, keyed }: Addressed): never {
  if (!keyed) throw noInstance(id);
  const { name } = machineNamed(program, keyed.machine).plan;
  throw new RuntimeError(
    'not-found',
    `No ${name} has the key ${JSON.stringify(keyed.key.slice(0, 100))}. Create it first, or dispatch with \`create: true\`.`,
  );
}

/** For a call that reads one instance by its id. */
export async function atAddress<Result>(
  context: Context,
  given: string | KeyAddress,
  read: (id: string) => Promise<Result>,
): Promise<Result> {
  if (typeof given !== 'object') return read(given);
  const address = readAddress(context, given);
  return read(address.id).catch((error: unknown) => {
    if (error instanceof RuntimeError && error.code === 'not-found') refuseAbsent(context, address);
    throw error;
  });
}
