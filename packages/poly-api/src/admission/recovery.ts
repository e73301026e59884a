// A recovery key is kept offline. It can revoke a lost key and add a new one, and can sign nothing else.
import { Failure } from '@poly-lang/core';
import { lockKey, newPrivateKey, publicKeyText, type Signer, signerOf } from '@poly-lang/trust';
import { readIfThere } from './disk.ts';
import { createKeyFile } from './key-files.ts';
import { type Changed, type ChangeOptions, commit, existingLog, personFor } from './keys.ts';
import { askNewPassphrase } from './passphrase.ts';

const NAME = 'recovery';

const taken = (path: string): Failure => new Failure(`${path} is there already. Give \`--recovery\` a new file.`);

/** `owner` is a key that is unlocked already. */
export async function addRecoveryKey(path: string, options: ChangeOptions, owner?: Signer): Promise<Changed> {
  if (readIfThere(path)) throw taken(path);
  const log = existingLog();
  if (log.keyrings.keys.some(({ name, revoked }) => name === NAME && !revoked))
    throw new Failure(`There is a key named ${NAME} already. To replace it, first run \`poly keys revoke ${NAME}\`.`);
  const signer = owner ?? (await personFor(log, options));
  const key = signerOf(NAME, 'person', newPrivateKey());
  if (!createKeyFile(path, lockKey(key, await askNewPassphrase(NAME, 'POLY_NEW_PASSPHRASE')))) throw taken(path);
  const publicKey = publicKeyText(key.privateKey);
  return commit(log, signer, { change: 'add', name: NAME, kind: 'person', publicKey, claims: {}, recovery: true });
}
