// Who may read, and who may store a body. Who may create and dispatch is the kernel's to say.
import type { Manifest } from '@poly-lang/core';
import type { Caller } from '@poly-lang/run';
import { Refused } from './refused.ts';

export interface Authenticated extends Caller {
  /** The issuer that vouches for it, or null for a key of the keyrings. */
  readonly issuer: string | null;
}

/** An issuer's people may be every customer, so only those whom the owner named see everything. */
export const readsAll = ({ kind, issuer }: Authenticated): boolean => kind === 'person' && issuer === null;

const machinesOpenTo = ({ machines }: Manifest, { kind }: Caller): string[] =>
  machines.filter(({ callable }) => callable[kind].length > 0).map(({ name }) => name);

/** Lists and events hold the keys, data and claims of other callers. */
export function refuseUnlessReadsAll(caller: Authenticated, what: string): void {
  if (!readsAll(caller)) throw new Refused('forbidden', `Only a person of the keyring may ${what}. Use such a key.`);
}

/** Whoever may dispatch to an instance is told its state in any case. */
export const mayRead = (manifest: Manifest, caller: Authenticated, machine: string): boolean =>
  readsAll(caller) || machinesOpenTo(manifest, caller).includes(machine);

export function refuseUnlessReads(manifest: Manifest, caller: Authenticated, machine: string): void {
  if (mayRead(manifest, caller, machine)) return;
  throw new Refused(
    'forbidden',
    `poly.json gives a caller of the kind "${caller.kind}" no action of this instance's machine, so it may not read it. List some under \`callers\`.`,
  );
}

export function refuseUnlessPuts(manifest: Manifest, caller: Authenticated): void {
  const isSource = manifest.sources.some(({ keys }) => keys.includes(caller.name));
  if (readsAll(caller) || isSource || machinesOpenTo(manifest, caller).length > 0) return;
  throw new Refused(
    'forbidden',
    'poly.json gives this caller no action and no source, so it may not store a body. List it under `callers` or `sources`.',
  );
}
