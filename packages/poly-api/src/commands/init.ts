import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { Failure, printable, UsageError } from '@poly-lang/core';
import { parseSettings } from '@poly-lang/project/settings';
import { refuseBadKeyName } from '@poly-lang/trust';
import { createFile } from '../admission/disk.ts';
import { ensureDevKey, ensureStateFolder, keyPath } from '../admission/key-files.ts';
import { keyringsPath, readKeyringLog } from '../admission/keyring-file.ts';
import { startKeyrings } from '../admission/keys.ts';
import { projectFolder, settingsBytes } from '../admission/places.ts';
import { addRecoveryKey } from '../admission/recovery.ts';
import { ensureSettings } from '../admission/set-up.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';

const GIT_ATTRIBUTES = `# poly.cert binds these by their bytes, so git must not convert their line ends.
*.poly -text
/poly.json -text
/build/** -text
/handlers/** -text
`;

function loginName(): string {
  try {
    const name = userInfo().username.toLowerCase();
    refuseBadKeyName(name);
    return name;
  } catch {
    return 'owner';
  }
}

function recoveryLines(made: string | undefined): string[] {
  if (made)
    return [`Wrote the recovery key to ${made}. Keep it offline, with its passphrase and a copy of the keyrings.`];
  if (readKeyringLog().keyrings.keys.some(({ recovery, revoked }) => recovery && !revoked)) return [];
  return [
    '`poly init --recovery FILE` makes a recovery key to keep offline, which can replace a key that is lost or stolen.',
  ];
}

export const run: Runner = async (invocation) => {
  const [dir = '.'] = invocation.operands;
  const root = projectFolder(dir, invocation.cwd);
  const [name, dev] = [textFlag(invocation, 'name'), invocation.options.dev === true];
  if (dev && name) throw new UsageError("`--name` names the owner's key, and `--dev` makes none. Leave one out.");
  const given = textFlag(invocation, 'recovery');
  if (dev && given)
    throw new UsageError('`--recovery` adds a key to the keyrings, and `--dev` has none. Leave one out.');
  const settings = ensureSettings(root);
  if (settings === 'program-has-errors')
    throw new Failure('poly.json is made from the program, which has an error. `poly check` shows it.');
  const { project } = parseSettings(settingsBytes(root));
  (dev ? ensureDevKey : ensureStateFolder)(root);
  createFile(join(root, '.gitattributes'), GIT_ATTRIBUTES);
  const started = dev ? undefined : await startKeyrings(() => name ?? loginName());
  const owner = started?.entry.name;
  const recovery = given && resolve(invocation.cwd, given);
  if (recovery)
    await addRecoveryKey(recovery, { key: textFlag(invocation, 'key'), cwd: invocation.cwd }, started?.owner);
  const keys = dev
    ? 'The development key is in .poly/.'
    : owner
      ? `Made the keyrings in ${keyringsPath()}, with ${owner} as their owner.\nKeep a copy of ${keyPath(owner)}: without a person's key they cannot be changed.`
      : `The keyrings in ${keyringsPath()} are used${name ? `; \`poly keys add ${name}\` adds a person to them` : ''}.`;
  const lines = [
    `${settings === 'written' ? 'Wrote' : 'Kept'} poly.json, for the project ${project}.`,
    ...keys.split('\n'),
    ...(dev ? [] : recoveryLines(recovery)),
    `Next, \`poly admit${dev ? ' --dev' : ''}\` checks, builds and signs the program.`,
  ];
  const json = { project, settings, owner: owner ?? null, keyrings: dev ? null : keyringsPath(), recovery };
  return { exitCode: 0, json, text: () => lines.map(printable).join('\n') };
};
