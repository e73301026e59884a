// Making keys and changing the keyrings. A change is judged before anyone is asked for a passphrase.
import { Failure, type JsonObject, suggestion } from '@poly-lang/core';
import {
  applyChange,
  changeKeyrings,
  type KeyEntry,
  type KeyFile,
  type KeyKind,
  type KeyringChange,
  type KeyringLog,
  lockKey,
  newPrivateKey,
  publicKeyText,
  refuseAgent,
  refuseBadKeyName,
  type Signer,
  signerOf,
  voidsMore,
} from '@poly-lang/trust';
import { createFile, readIfThere, replaceFile } from './disk.ts';
import { createKeyFile, devKeyPath, keyPath, readKeyFile, retireKeyFile } from './key-files.ts';
import { keyringsPath, keyringsText, readKeyringLog, writeKeyringLog } from './keyring-file.ts';
import { askNewPassphrase } from './passphrase.ts';
import { findKey, loadSigner, type SignerOptions } from './signer.ts';

/** Who signs a change. It is never a development key. */
export interface ChangeOptions extends Omit<SignerOptions, 'dev'> {
  readonly cwd?: string;
}

export interface AddOptions extends ChangeOptions {
  readonly name: string;
  readonly kind: KeyKind;
  readonly claims?: JsonObject;
  /** Of a key made elsewhere. Without it, the key of that name on this computer is used, or a new one is made. */
  readonly publicKey?: string;
  readonly newPassphrase?: string;
}

export interface Changed {
  readonly entry: KeyEntry;
  readonly log: KeyringLog;
}

export function existingLog(): KeyringLog {
  const log = readKeyringLog();
  if (log.head !== null) return log;
  throw new Failure(
    `There are no keyrings in ${keyringsPath()}. Start them with \`poly init\`, or get the owner's with \`poly keys import\`.`,
  );
}

export async function personFor(
  log: KeyringLog,
  { key, passphrase, cwd = process.cwd() }: ChangeOptions,
): Promise<Signer> {
  if (key === 'dev') throw new Failure("A development key never changes the keyrings. Use a person's key.");
  const file = findKey(cwd, { key });
  const entry = log.keyrings.keys.find(({ publicKey }) => publicKeyText(publicKey) === file.publicKey);
  refuseAgent(entry ?? file, 'keyring-change');
  if (entry && !entry.revoked) return loadSigner(cwd, { key, passphrase });
  throw new Failure(
    `The key ${file.name} is ${entry ? 'revoked' : 'not in the keyrings'}, so it cannot change them. Ask a person who is in them.`,
  );
}

export function commit(before: KeyringLog, signer: Signer, change: KeyringChange): Changed {
  const log = changeKeyrings(before, signer, change, new Date());
  writeKeyringLog(before, log);
  const { keys, find } = log.keyrings;
  return { log, entry: change.change === 'add' ? keys[keys.length - 1] : (find(change.id) as KeyEntry) };
}

/** The key of that name on this computer, unless the keyrings have revoked it. */
function usableLocalKey(name: string, kind: KeyKind, { keyrings }: KeyringLog): KeyFile | undefined {
  const file = readKeyFile(keyPath(name));
  if (!file || keyrings.keys.some((key) => key.revoked && publicKeyText(key.publicKey) === file.publicKey))
    return undefined;
  if (file.kind === kind) return file;
  throw new Failure(
    `${keyPath(name)} is the key of ${file.kind === 'agent' ? 'an agent' : 'a person'}. Choose another name.`,
  );
}

/** It takes the place of a revoked key, and of no other. */
function saveKey(signer: Signer, passphrase: string | null): KeyFile {
  const file = lockKey(signer, passphrase);
  if (!usableLocalKey(signer.name, signer.kind, readKeyringLog())) retireKeyFile(signer.name);
  if (createKeyFile(keyPath(signer.name), file)) return file;
  throw new Failure(`Another command has just made ${keyPath(signer.name)}. Run this one again.`);
}

/** Makes a key on this computer, or finds the one of that name, and puts it in no keyring. */
export async function newKey(name: string, kind: KeyKind): Promise<{ readonly file: KeyFile; readonly made: boolean }> {
  refuseBadKeyName(name);
  const found = usableLocalKey(name, kind, readKeyringLog());
  if (found) return { file: found, made: false };
  const passphrase = kind === 'person' ? await askNewPassphrase(name, 'POLY_PASSPHRASE') : null;
  return { file: saveKey(signerOf(name, kind, newPrivateKey()), passphrase), made: true };
}

/** Starts the keyrings with their owner. Undefined if there are keyrings already. */
export async function startKeyrings(
  nameOf: () => string,
  passphrase?: string,
): Promise<(Changed & { readonly owner: Signer }) | undefined> {
  const log = readKeyringLog();
  if (log.head !== null) return undefined;
  const name = nameOf();
  refuseBadKeyName(name);
  const isThere = usableLocalKey(name, 'person', log) !== undefined;
  const owner = isThere
    ? await loadSigner('.', { key: keyPath(name), passphrase })
    : signerOf(name, 'person', newPrivateKey());
  if (!isThere) saveKey(owner, await askNewPassphrase(name, 'POLY_PASSPHRASE', passphrase));
  const started = commit(log, owner, {
    change: 'add',
    name,
    kind: 'person',
    publicKey: publicKeyText(owner.privateKey),
    claims: {},
  });
  return { ...started, owner };
}

export async function addKey(options: AddOptions): Promise<Changed & { readonly path: string | null }> {
  const { name, kind, claims = {}, cwd = process.cwd() } = options;
  refuseBadKeyName(name);
  const log = existingLog();
  const known = options.publicKey ?? usableLocalKey(name, kind, log)?.publicKey;
  if (known !== undefined && known === readKeyFile(devKeyPath(cwd))?.publicKey)
    throw new Failure('That is a development key, which never enters the keyrings. Make a key with `poly keys new`.');
  const fresh = signerOf(name, kind, newPrivateKey());
  const change = { change: 'add', name, kind, claims, publicKey: known ?? publicKeyText(fresh.privateKey) } as const;
  applyChange(log.keyrings, change);
  const signer = await personFor(log, options);
  if (known === undefined)
    saveKey(
      fresh,
      kind === 'person' ? await askNewPassphrase(name, 'POLY_NEW_PASSPHRASE', options.newPassphrase) : null,
    );
  return { ...commit(log, signer, change), path: options.publicKey === undefined ? keyPath(name) : null };
}

function entryNamed({ keyrings }: KeyringLog, nameOrId: string): KeyEntry {
  const matches = keyrings.keys.filter(({ name, id }) => name === nameOrId || id === nameOrId);
  const entry = matches.find(({ revoked }) => !revoked);
  if (entry) return entry;
  if (matches.length > 0) throw new Failure(`The key ${nameOrId} is revoked already.`);
  const names = keyrings.keys.filter(({ revoked }) => !revoked).map(({ name }) => name);
  throw new Failure(`There is no key ${nameOrId}; ${suggestion(nameOrId, names)}`);
}

async function signChange(log: KeyringLog, change: KeyringChange, options: ChangeOptions): Promise<Changed> {
  applyChange(log.keyrings, change);
  return commit(log, await personFor(log, options), change);
}

/** A key that is revoked since some time may be revoked again, since an earlier one. With a later one, nothing changes. */
export async function revokeKey(
  nameOrId: string,
  { since, ...options }: ChangeOptions & { readonly since?: number } = {},
): Promise<Changed> {
  const log = existingLog();
  const named = log.keyrings.keys.filter(({ name, id }) => name === nameOrId || id === nameOrId);
  const entry = named.find(({ revoked }) => !revoked) ?? named.at(-1);
  if (entry && since !== undefined && !voidsMore(entry, since)) return { entry, log };
  const { id } = entry && voidsMore(entry, since) ? entry : entryNamed(log, nameOrId);
  return signChange(log, { change: 'revoke', id, ...(since !== undefined && { since }) }, options);
}

export async function setClaims(nameOrId: string, claims: JsonObject, options: ChangeOptions = {}): Promise<Changed> {
  const log = existingLog();
  return signChange(log, { change: 'claims', id: entryNamed(log, nameOrId).id, claims }, options);
}

const startsWith = (log: KeyringLog, start: KeyringLog): boolean =>
  start.changes.every(({ payload }, at) => payload === log.changes[at]?.payload);

/** It replaces only an earlier export of the same keyrings. */
export function exportKeyrings(path: string): KeyringLog {
  const log = existingLog();
  if (createFile(path, keyringsText(log))) return log;
  const isKeyrings = /^\s*\{\s*"format": \d+,\s*"changes"/.test(String(readIfThere(path)));
  if (!isKeyrings || !startsWith(log, readKeyringLog(path)))
    throw new Failure(`${path} is there already, and is not an earlier copy of these keyrings. Name another file.`);
  replaceFile(path, keyringsText(log));
  return log;
}

/** First keyrings need their pin, got from the owner. Later ones must continue those that are here. */
export function importKeyrings(path: string, pin: string | undefined): KeyringLog {
  const [here, given] = [readKeyringLog(), readKeyringLog(path)];
  if (given.head === null) throw new Failure(`There are no keyrings in ${path}. \`poly keys export\` writes them.`);
  if (pin === undefined ? here.head === null : pin !== given.head) {
    const cause = pin === undefined ? 'Nothing here vouches for these keyrings' : 'These keyrings have another pin';
    throw new Failure(
      `${cause}. Ask the owner for the pin that their \`poly keys list\` shows, and give it with \`--pin\`.`,
    );
  }
  if (startsWith(here, given)) return here;
  if (!startsWith(given, here)) {
    throw new Failure(
      `${path} does not continue the keyrings in ${keyringsPath()}: they have different owners, or each was changed apart. Move yours away, or name the other in POLY_KEYRINGS.`,
    );
  }
  writeKeyringLog(here, given);
  return given;
}
