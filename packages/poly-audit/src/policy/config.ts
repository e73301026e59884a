// pins/audit.json. An unknown key is an error, since a misspelt one would silently allow or deny the wrong thing.
import { didYouMean, Failure } from '@poly-lang/core';
import { type Fields, fieldsAt, formatOne, listAt, textAt } from '@poly-lang/pins/files';
import { CAUSES, CODES, type Code } from '../codes.ts';
import type { Disk } from '../project/disk.ts';
import { jsonIn } from '../project/documents.ts';
import { globMatcher } from '../project/glob.ts';

export const CONFIG_FILE = 'pins/audit.json';

export interface Exception {
  readonly code: Code;
  readonly package?: string;
  readonly version?: string;
  readonly path?: string;
  readonly hashes?: readonly string[];
  readonly reason: string;
  /** The last day on which it holds, in UTC. */
  readonly expires: string;
}

export interface Config {
  readonly isAllowedHost: (host: string) => boolean;
  readonly excluded: readonly string[];
  readonly isExcluded: (path: string) => boolean;
  readonly tagOwners: readonly string[];
  readonly exceptions: readonly Exception[];
  /** About the entries of the three lists that have expired. */
  readonly notes: readonly string[];
}

export const NO_CONFIG: Config = {
  isAllowedHost: () => false,
  excluded: [],
  isExcluded: () => false,
  tagOwners: [],
  exceptions: [],
  notes: [],
};

function onlyKeys(fields: Fields, where: string, keys: readonly string[]): Fields {
  const stray = Object.keys(fields).find((key) => !keys.includes(key));
  if (stray === undefined) return fields;
  throw new Failure(
    `${where} has the unknown key \`${stray}\`; ${didYouMean(stray, keys) ?? `it may have ${keys.join(', ')}`}`,
  );
}

function dayAt(value: unknown, where: string): string {
  const day = textAt(value, where, /^\d{4}-\d\d-\d\d$/, 'a day, as in 2030-12-31');
  if (new Date(day).toJSON()?.startsWith(day)) return day;
  throw new Failure(`${where} is not a day of the calendar`);
}

export function codeAt(value: unknown, where: string): Code {
  const code = CODES.find((each) => each === value);
  if (code) return code;
  throw new Failure(
    `${where} must be the code of a finding; ${didYouMean(String(value), CODES) ?? 'a report shows it'}`,
  );
}

const wordsAt = (value: unknown, where: string): string => textAt(value, where, /\S/, 'a string that is not empty');

function exceptionAt(value: unknown, where: string): Exception {
  const keys = ['code', 'package', 'version', 'path', 'hash', 'reason', 'expires'];
  const fields = onlyKeys(fieldsAt(value, where), where, keys);
  const optional = (key: string): string | undefined =>
    key in fields ? wordsAt(fields[key], `${where}.${key}`) : undefined;
  const code = codeAt(fields.code, `${where}.code`);
  const hashes = 'hash' in fields ? listAt([fields.hash].flat(), `${where}.hash`, wordsAt) : undefined;
  const { waiver } = CAUSES[code];
  if (waiver === 'none') throw new Failure(`${where} is for ${code}, which no exception can cover`);
  if (!hashes && (waiver === 'hash' || code === 'package-unhashed')) {
    throw new Failure(`${where} needs a \`hash\`: an exception for ${code} covers only the bytes that it names`);
  }
  if (!hashes && !('package' in fields) && !('path' in fields)) {
    throw new Failure(`${where} needs a \`package\`, a \`path\` or a \`hash\``);
  }
  return {
    code,
    package: optional('package'),
    version: optional('version'),
    path: optional('path'),
    hashes,
    reason: wordsAt(fields.reason, `${where}.reason`),
    expires: dayAt(fields.expires, `${where}.expires`),
  };
}

/** A path, or a folder with all that is in it. */
export const pathMatcher = (pattern: string): ((path: string) => boolean) => globMatcher(`${pattern}/**`);

export function readConfig(disk: Disk, today: string): Config {
  if (disk.locate(CONFIG_FILE).kind === 'absent') return NO_CONFIG;
  const keys = ['format', 'allowedHosts', 'exclude', 'tagOwners', 'exceptions'];
  const fields = onlyKeys(formatOne(jsonIn(disk, CONFIG_FILE)), 'it', keys);
  const notes: string[] = [];
  /** An item is a string, or an object that holds the string under `key`, with a reason and perhaps an expiry. */
  const listOf = (list: string, key: string, form: RegExp, formName: string): string[] =>
    listAt(fields[list] ?? [], list, (item, where) => {
      if (typeof item === 'string') return [textAt(item, where, form, formName)];
      const entry = onlyKeys(fieldsAt(item, where), where, [key, 'reason', 'expires']);
      const text = textAt(entry[key], `${where}.${key}`, form, formName);
      wordsAt(entry.reason, `${where}.reason`);
      if (!('expires' in entry) || dayAt(entry.expires, `${where}.expires`) >= today) return [text];
      notes.push(`The entry ${text} of \`${list}\` in ${CONFIG_FILE} expired on ${entry.expires}.`);
      return [];
    }).flat();
  const hostForm = /^(\*\.)?([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;
  const hosts = listOf('allowedHosts', 'host', hostForm, 'a host with no scheme or path, as in git.example.com');
  const isHost = hosts.map((host) => (each: string) => {
    const [allowed, name] = [host.toLowerCase(), /:\d+$/.test(host) ? each : each.replace(/:\d+$/, '')];
    return allowed.startsWith('*.') ? name.endsWith(allowed.slice(1)) : name === allowed;
  });
  const excluded = listOf('exclude', 'path', /\S/, 'a path');
  const isUnder = excluded.map(pathMatcher);
  return {
    isAllowedHost: (host) => isHost.some((is) => is(host)),
    excluded,
    isExcluded: (path) => isUnder.some((is) => is(path)),
    tagOwners: listOf('tagOwners', 'owner', /^\S+$/, 'an owner, as in actions').map((owner) => owner.toLowerCase()),
    exceptions: listAt(fields.exceptions ?? [], 'exceptions', exceptionAt),
    notes,
  };
}
