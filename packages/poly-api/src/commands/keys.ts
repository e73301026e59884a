import { resolve } from 'node:path';
import { type Json, type JsonObject, printable, showCount, UsageError } from '@poly-lang/core';
import { type KeyEntry, type KeyKind, type KeyringLog, publicKeyText } from '@poly-lang/trust';
import { keyPath } from '../admission/key-files.ts';
import { keyringsPath, readKeyringLog } from '../admission/keyring-file.ts';
import { addKey, type ChangeOptions, exportKeyrings, importKeyrings, newKey, setClaims } from '../admission/keys.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { textFlag } from './flags.ts';

const CLAIM_LENGTH_MAX = 1000;

const kindFlag = ({ options }: Invocation): KeyKind => (options.agent ? 'agent' : 'person');

export const signerFlags = (invocation: Invocation): ChangeOptions => ({
  key: textFlag(invocation, 'key'),
  cwd: invocation.cwd,
});

/** JSON where it is that, and otherwise text. A number that JSON would round, such as a long id, stays text. */
function claimValue(text: string): Json {
  if (/^-?\d/.test(text))
    return Number.isSafeInteger(Number(text)) && String(Number(text)) === text ? Number(text) : text;
  try {
    const json: Json = JSON.parse(text);
    return JSON.parse(JSON.stringify(json));
  } catch {
    if (!/^["[{]/.test(text)) return text;
    throw new UsageError(
      `The claim's value \`${text}\` starts like JSON, and is not. Mend it, or put it in double quotes.`,
    );
  }
}

function claimsFlag({ options }: Invocation): JsonObject {
  const claims = new Map<string, Json>();
  for (const given of [options.claim ?? []].flat().map(String)) {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*(\S.*?)\s*$/s.exec(given.normalize()) ?? [];
    if (name === undefined || given.length > CLAIM_LENGTH_MAX)
      throw new UsageError(`\`--claim\` takes NAME=VALUE of up to ${CLAIM_LENGTH_MAX} characters, as in role=Manager.`);
    if (claims.has(name)) throw new UsageError(`\`--claim\` gives ${name} twice. Keep one.`);
    claims.set(name, claimValue(value));
  }
  return Object.fromEntries(claims);
}

function entryJson({ id, name, kind, publicKey, claims, revoked, revokedSince, recovery }: KeyEntry) {
  return { id, name, kind, publicKey: publicKeyText(publicKey), claims, revoked, revokedSince, recovery };
}

function entryLine({ id, name, kind, claims, revoked, revokedSince, recovery }: KeyEntry, width = 0): string {
  const told = Object.entries(claims).map(([claim, value]) => `${claim}=${JSON.stringify(value)}`);
  const since = revokedSince === undefined ? '' : ` since ${new Date(revokedSince).toJSON()}`;
  const notes = revoked ? [`revoked${since}`] : recovery ? ['only changes the keyrings'] : told;
  return [kind.padEnd(6), name.padEnd(width), id, ...notes].join('  ');
}

const said = (json: object, lines: readonly string[]): CommandResult => ({
  exitCode: 0,
  json,
  text: () => lines.map(printable).join('\n'),
});

export function changed(
  { entry, log }: { entry: KeyEntry; log: KeyringLog },
  more: readonly string[] = [],
): CommandResult {
  const copies = `The pin is now ${log.head}. Copies of the keyrings need \`poly keys export\` again.`;
  return said({ key: entryJson(entry), pin: log.head }, [entryLine(entry), ...more, copies]);
}

function listed({ keyrings: { keys }, head }: KeyringLog, path: string): CommandResult {
  const width = Math.max(0, ...keys.map(({ name }) => name.length));
  const lines = head
    ? [...keys.map((key) => entryLine(key, width)), '', `${showCount(keys.length, 'key')} in ${path}`, `pin ${head}`]
    : [`There are no keyrings in ${path}. \`poly init\` starts them.`];
  return said({ keys: keys.map(entryJson), pin: head, path }, lines);
}

export const runList: Runner = async () => listed(readKeyringLog(), keyringsPath());

export const runAdd: Runner = async (invocation) => {
  const [name] = invocation.operands;
  const publicKey = textFlag(invocation, 'public')?.trim();
  const added = await addKey({
    ...signerFlags(invocation),
    name,
    kind: kindFlag(invocation),
    claims: claimsFlag(invocation),
    publicKey,
  });
  const result = changed(added, added.path ? [`Its private key is ${added.path}.`] : []);
  return { ...result, json: { ...result.json, file: added.path } };
};

export const runNew: Runner = async (invocation) => {
  const [name] = invocation.operands;
  const { file, made } = await newKey(name, kindFlag(invocation));
  const { kind, publicKey } = file;
  return said({ name, kind, publicKey, file: keyPath(name), made }, [
    `${made ? 'Made' : 'Kept'} ${keyPath(name)}. It counts once a person who is in the keyrings has run:`,
    `  poly keys add ${name}${kind === 'agent' ? ' --agent' : ''} --public ${publicKey}`,
  ]);
};

export const runClaims: Runner = async (invocation) =>
  changed(await setClaims(invocation.operands[0], claimsFlag(invocation), signerFlags(invocation)));

export const runExport: Runner = async ({ operands: [file], cwd }) => listed(exportKeyrings(resolve(cwd, file)), file);

export const runImport: Runner = async (invocation) => {
  const path = resolve(invocation.cwd, invocation.operands[0]);
  return listed(importKeyrings(path, textFlag(invocation, 'pin')?.trim()), keyringsPath());
};
