// What the commands that sign share. The order matters: whose key, then what is signed, and only then the passphrase.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, Failure, printable } from '@poly-lang/core';
import { shellWord } from '@poly-lang/pins/text';
import type { Kernel } from '@poly-lang/run';
import { visible } from '@poly-lang/serve/words';
import { digestOf, type KeyFile, type Keyrings, keyIdOf, parsePublicKey, type RecordType } from '@poly-lang/trust';
import { cannot } from '../admission/disk.ts';
import { openProject } from '../admission/open.ts';
import { projectFolder } from '../admission/places.ts';
import { findKey, unlockFile } from '../admission/signer.ts';
import type { CommandResult, Invocation } from '../commands/command.ts';
import { textFlag } from '../commands/flags.ts';
import { storeFlags } from '../commands/store-flags.ts';
import { isPostgres } from '../running/places.ts';
import { forTerminal, onKernel } from '../serving/session.ts';
import { type Author, type Draft, refuseUnlessMay, signDraft } from './drafts.ts';
import { type Sight, sightOf } from './sight.ts';
import { readSight } from './sight-file.ts';
import { draftLines } from './text.ts';

export const rootOf = (invocation: Invocation, dir = textFlag(invocation, 'dir')): string =>
  projectFolder(dir ?? '.', invocation.cwd);

export const linesText = (lines: readonly string[]): string => lines.map(visible).join('\n');

/** For a command to copy. A URL may hold a password, so it is not repeated. */
export function placeFlags(invocation: Invocation, dir = textFlag(invocation, 'dir')): string {
  const store = textFlag(invocation, 'store');
  return [
    dir === undefined ? '' : ` --dir ${shellWord(dir)}`,
    store === undefined ? '' : ` --store ${isPostgres(store) ? '"$POLY_STORE"' : shellWord(store)}`,
    invocation.options.dev ? ' --dev' : '',
  ].join('');
}

/** As the keyrings have it, since whoever holds a key file can change what that says of itself. */
function authorOf({ name, publicKey }: KeyFile, keyrings: Keyrings): Author {
  const entry = keyrings.find(keyIdOf(parsePublicKey(publicKey)));
  if (!entry)
    throw new Failure(`The key ${name} is not in the keyrings. Have a person add it, with \`poly keys add\`.`);
  if (entry.revoked) throw new Failure(`The key ${name} is revoked. Use another, with \`--key\`.`);
  if (entry.recovery)
    throw new Failure(`The key ${name} is a recovery key, which only changes the keyrings. Use another.`);
  return entry;
}

function writeNew(path: string, text: string): void {
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw cannot('write', path, error);
    throw new Failure(`${path} is there already. Give \`--out\` a new file.`);
  }
}

function doneText(draft: Draft, id: string): string {
  switch (draft.type) {
    case 'grant':
      return `Granted. \`poly revoke ${id.slice(0, 12)}\` takes it back.`;
    case 'mandate':
    case 'delegation':
      return `${draft.body.agent} has the mandate. \`poly revoke ${id.slice(0, 12)}\` takes it back.`;
    case 'revocation':
    case 'withdrawal':
      return 'Revoked. No further attempt is made under it.';
    case 'approval':
      return draft.body.answer === 'deny'
        ? `Denied. Intent ${draft.body.intent} has failed.`
        : `Approved. ${draft.body.reason} is lifted, and a worker judges the rest again. See \`poly why ${draft.body.intent}\`.`;
    default:
      return draft.done;
  }
}

/** `type` is that of a person's record. In place of a mandate or a revocation, an agent has one of its own. */
export async function signInTerminal(
  invocation: Invocation,
  type: RecordType,
  draftOf: (sight: Sight, author: Author, kernel?: Kernel) => Draft | Promise<Draft>,
): Promise<CommandResult> {
  const { dev, store } = storeFlags(invocation);
  const isOnlyForPeople = type !== 'mandate' && type !== 'revocation';
  const root = rootOf(invocation);
  const file = findKey(root, { dev, key: textFlag(invocation, 'key') });
  if (isOnlyForPeople) refuseUnlessMay(file, type);
  const [out, seen] = ['out', 'seen'].map((flag) => textFlag(invocation, flag));
  const project = openProject(root, { dev, forStore: seen === undefined });
  const author = authorOf(file, project.keyrings());
  if (isOnlyForPeople) refuseUnlessMay(author, type);

  async function sign(sight: Sight, kernel?: Kernel): Promise<CommandResult> {
    const draft = await draftOf(sight, author, kernel);
    process.stderr.write(`${linesText(draftLines(draft, author.name))}\n`);
    const envelope = signDraft(sight, await unlockFile(file), draft);
    const id = digestOf(envelope);
    const json = { id, type: draft.type, by: author.name, body: draft.body, filed: out === undefined };
    if (kernel && out === undefined) {
      await kernel.file(envelope);
      return { exitCode: 0, json, text: () => printable(doneText(draft, id)) };
    }
    const text = JSON.stringify(envelope);
    if (out === undefined || out === '-')
      return { exitCode: 0, json: { ...json, filed: false, envelope }, text: () => text };
    writeNew(resolve(invocation.cwd, out), `${text}\n`);
    const told = `Signed, and not filed. It counts once ${out} is sent to POST /v1/records.`;
    return { exitCode: 0, json: { ...json, envelope }, text: () => printable(told) };
  }

  // Authority and judgements of rules may be given before the first run. A store that is named and not there is more likely misspelt.
  const mustExist = store !== undefined || !['grant', 'mandate', 'adjudication'].includes(type);
  if (seen === undefined)
    return onKernel(invocation, root, mustExist, async (kernel) => sign(await sightOf(kernel), kernel));
  return readSight(resolve(invocation.cwd, seen), project)
    .then(sign)
    .catch((error: unknown) => Promise.reject(forTerminal(error)));
}
