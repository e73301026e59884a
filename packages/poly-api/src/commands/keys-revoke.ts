import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure, showCount, UsageError } from '@poly-lang/core';
import { RuntimeError } from '@poly-lang/run';
import { type KeyTrail, readKeyTrail } from '@poly-lang/run/operate';
import { readUnverified, unseal } from '@poly-lang/trust';
import { type Changed, revokeKey } from '../admission/keys.ts';
import { SETTINGS_PATH } from '../admission/places.ts';
import { readLedger } from '../ledger/open.ts';
import { callText, timeText } from '../serving/values.ts';
import type { Invocation, Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { changed, signerFlags } from './keys.ts';
import { storeFlags } from './store-flags.ts';
import { timeOf } from './time-flag.ts';

const SHOWN_MAX = 50;
const STANDINGS = {
  history: 'stays good history',
  suspect: 'is SUSPECT: look at what it did',
  void: 'is void from now',
};

function sinceFlag(invocation: Invocation): number | undefined {
  const given = textFlag(invocation, 'since');
  if (given === undefined) return undefined;
  const since = given === 'now' ? Date.now() : timeOf('since', given);
  if (since <= Date.now()) return since;
  throw new UsageError(`\`--since\` is in the future: the time is ${timeText(Date.now())}. Give \`now\`, or earlier.`);
}

/** A change to the keyrings is dated only by its signer, so all are listed. */
function changesBy({
  entry,
  log: { changes, keyrings },
}: Changed): { readonly change: string; readonly name: string }[] {
  return changes.flatMap((envelope) => {
    if (unseal(envelope)?.keyId !== entry.id) return [];
    const { change, name, id } = readUnverified(envelope, 'keyring-change').body;
    return [{ change: String(change), name: String(name ?? keyrings.find(String(id))?.name) }];
  });
}

/** The revocation is made by now, so a store that cannot be read is only a remark. */
async function trailOf(invocation: Invocation, { entry }: Changed): Promise<KeyTrail | string> {
  const [dir, { store }] = [textFlag(invocation, 'dir'), storeFlags(invocation)];
  const root = resolve(invocation.cwd, dir ?? '.');
  if (dir === undefined && !existsSync(resolve(root, SETTINGS_PATH))) return 'There is no project in this folder.';
  return readLedger(root, { store }, (snapshot) => readKeyTrail(snapshot, entry)).catch((error: unknown) => {
    if (error instanceof Failure || error instanceof UsageError || error instanceof RuntimeError) return error.message;
    throw error;
  });
}

function section(title: string, lines: readonly string[]): string[] {
  const more = lines.length > SHOWN_MAX ? [`${lines.length - SHOWN_MAX} more, which \`--json\` lists`] : [];
  return lines.length > 0 ? [title, ...[...more, ...lines.slice(-SHOWN_MAX)].map((line) => `  ${line}`)] : [];
}

function trailLines({ builds, records, steps, intents }: KeyTrail): string[] {
  const lines = [
    ...section(
      'Builds that it signed',
      builds.map(
        ({ build, filedAt, instances, void: isVoid }) =>
          `${timeText(filedAt)}  ${build.slice(0, 12)}, with ${showCount(instances, 'unfinished instance')}, ${isVoid ? 'is void, and stops' : 'goes on in this store'}`,
      ),
    ),
    ...section(
      'Records that it signed',
      records.map(
        ({ id, type, about, filedAt, standing }) =>
          `${timeText(filedAt)}  ${type} ${id.slice(0, 12)}${about === null ? '' : ` of ${about}`} ${STANDINGS[standing]}`,
      ),
    ),
    ...section(
      'Steps that it dispatched',
      steps.map(({ at, action, instance, stepKind }) => `${timeText(at)}  ${action} on ${instance}, ${stepKind}`),
    ),
    ...section(
      'Effects that it caused',
      intents.map(
        ({ id, kind, data, outcome, status }) =>
          `${id}  ${callText(kind, undefined, data)}, ${outcome ?? `${status}, and still open`}`,
      ),
    ),
  ];
  return lines.length > 0 ? lines : ['This store has nothing that it signed or caused.'];
}

function advice({ kind, recovery, revokedSince }: Changed['entry']): string[] {
  if (kind === 'agent' || recovery) return [];
  if (revokedSince !== undefined)
    return [
      'What a store took from it before that time stays good there. Admit each of its programs again before you deploy it anew.',
    ];
  return [
    'What it signed no longer counts: admit again each program that it admitted, or accepted something of.',
    'That goes for the older builds in a store too. To trust one again, check out its sources, admit them, and run `poly ls` on that store.',
  ];
}

export const run: Runner = async (invocation) => {
  const revoked = await revokeKey(invocation.operands[0], { ...signerFlags(invocation), since: sinceFlag(invocation) });
  const [trail, changes] = [await trailOf(invocation, revoked), changesBy(revoked)];
  const again = `poly keys revoke ${revoked.entry.id} --since now --dir DIR --store STORE`;
  const result = changed(revoked, [
    ...advice(revoked.entry),
    ...section(
      'Changes to the keyrings that it signed, which stand',
      changes.map(({ change, name }) => `${change} ${name}`),
    ),
    ...(typeof trail === 'string' ? [`No store is listed. ${trail} To list one: ${again}`] : trailLines(trail)),
  ]);
  return { ...result, json: { ...result.json, changes, store: typeof trail === 'string' ? null : trail } };
};
