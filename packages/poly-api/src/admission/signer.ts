import { resolve } from 'node:path';
import { didYouMean, Failure } from '@poly-lang/core';
import { DEV_NAME, type KeyFile, publicKeyText, type Signer, unlockKey } from '@poly-lang/trust';
import { devKeyPath, keyPath, localKeyNames, readKeyFile } from './key-files.ts';
import { readKeyringLog } from './keyring-file.ts';
import { askPassphrase, passphraseVariable } from './passphrase.ts';

export { KEY } from '../commands/key-option.ts';

export interface SignerOptions {
  /** The name of one of the user's keys, or the path of a key file. */
  readonly key?: string;
  readonly dev?: boolean;
  readonly passphrase?: string;
}

function devKey(root: string): KeyFile {
  const file = readKeyFile(devKeyPath(root));
  if (file) return { ...file, name: DEV_NAME };
  throw new Failure(`There is no development key in ${root}. \`poly admit --dev\` makes one.`);
}

function namedKey(key: string): KeyFile {
  const isPath = /[/\\]|\.key$/.test(key);
  const file = readKeyFile(isPath ? resolve(key) : keyPath(key));
  if (file) return file;
  if (isPath) throw new Failure(`There is no key file ${key}. Check the path.`);
  const names = localKeyNames();
  const otherwise = names.length > 0 ? `use one of: ${names.join(', ')}.` : '`poly init` makes one.';
  throw new Failure(`There is no private key named ${key} on this computer; ${didYouMean(key, names) ?? otherwise}`);
}

/** The first person of the keyrings whose private key is here, or else the only key of a person that is. */
function defaultKey(): KeyFile {
  const people = localKeyNames()
    .flatMap((name) => readKeyFile(keyPath(name)) ?? [])
    .filter(({ kind }) => kind === 'person');
  const [listed] = readKeyringLog()
    .keyrings.keys.filter(({ kind, revoked }) => kind === 'person' && !revoked)
    .flatMap(({ publicKey }) => people.filter((file) => file.publicKey === publicKeyText(publicKey)));
  if (listed || people.length === 1) return listed ?? people[0];
  if (people.length > 1)
    throw new Failure(`Say whose key to use with \`--key\`: ${people.map(({ name }) => name).join(', ')}.`);
  throw new Failure("There is no person's key on this computer. Run `poly init`, or give `--dev` to try things out.");
}

/** The key that `loadSigner` would use, still locked. */
export function findKey(root: string, { key, dev = false }: SignerOptions): KeyFile {
  if (dev && (key === undefined || key === DEV_NAME)) return devKey(root);
  const name = key ?? (process.env.POLY_KEY || undefined);
  const file = name === undefined ? defaultKey() : name === DEV_NAME ? undefined : namedKey(name);
  if (file && (dev || file.name !== DEV_NAME)) return file;
  throw new Failure("A development key counts only with `--dev`. Give that, or use a person's key.");
}

export async function unlockFile(file: KeyFile, passphrase?: string): Promise<Signer> {
  if (!file.lock || passphrase !== undefined) return unlockKey(file, passphrase);
  const variable = passphraseVariable();
  const advice = variable && `It came from ${variable}: correct that, or unset it to be asked.`;
  return unlockKey(file, await askPassphrase(file.name), advice);
}

/** Whether the keyrings trust the key is judged where what it signs is used. */
export async function loadSigner(root: string, options: SignerOptions = {}): Promise<Signer> {
  return unlockFile(findKey(root, options), options.passphrase);
}
