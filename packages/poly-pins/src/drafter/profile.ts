// A profile says how to run one kind of drafter, and where the text is in its reply.
import { join, resolve } from 'node:path';
import { didYouMean, Failure, UsageError } from '@poly-lang/core';
import { namesIn } from '../files/disk.ts';
import { type Fields, fieldsAt, formatOne, listAt, type Reading, readJson, textAt } from '../files/json.ts';
import type { Terms } from '../launch/tool.ts';

export const PROFILES = 'pins/profiles';

/** Keys, or places in a list, from the top of a JSON reply. */
export type JsonPath = readonly string[];

export type ReplyForm =
  | { readonly kind: 'text' }
  | {
      readonly kind: 'json';
      /** Top-level keys, with the values that they have in every answer. */
      readonly success: Fields;
      readonly text: JsonPath;
      /** Where a failure may be explained. */
      readonly errors: readonly JsonPath[];
    };

export interface Profile extends Terms {
  readonly reply: ReplyForm;
}

/** Node's timers reach about 24 days, and a reply is held in memory. */
const TIMEOUT_MS_MAX = 24 * 3_600_000;
const OUTPUT_BYTES_MAX = 256 * 2 ** 20;

/** Each makes a loader or an interpreter run code that no pin covers. */
const LOADS_CODE =
  /^(NODE_(OPTIONS|PATH|V8_COVERAGE)|LD_(PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|BASH_ENV|ENV|PYTHON(PATH|HOME|STARTUP)|PERL5(OPT|LIB)|RUBY(OPT|LIB))$/;

export const argumentAt = (value: unknown, where: string): string =>
  textAt(value, where, /^[^\0]*$/, 'a string with no NUL');

function variableAt(value: unknown, where: string): string {
  const name = textAt(value, where, /^[A-Za-z_]\w*$/, 'the name of a variable, with no value');
  if (LOADS_CODE.test(name)) throw new Failure(`${name} cannot be allowed, since it loads code that is not pinned`);
  return name;
}

function limitAt(value: unknown, where: string, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= max) return value;
  throw new Failure(`${where} must be a whole number from 1 to ${max}`);
}

/** A misspelt key would otherwise leave a limit or a rule silently unset. */
function refuseOtherKeys(fields: Fields, known: readonly string[]): void {
  const other = Object.keys(fields).find((key) => !known.includes(key));
  if (other === undefined) return;
  throw new Failure(`it has no key "${other}" (${didYouMean(other, known) ?? `use ${known.join(', ')}`})`);
}

function replyAt(value: unknown): ReplyForm {
  const fields = fieldsAt(value, 'reply');
  const kind = textAt(fields.kind, 'reply.kind', /^(text|json)$/, '"text" or "json"');
  refuseOtherKeys(fields, kind === 'text' ? ['kind'] : ['kind', 'success', 'text', 'errors']);
  if (kind === 'text') return { kind };
  const pathAt = (path: unknown, where: string): JsonPath =>
    listAt(path, where, (step, at) => textAt(Number.isInteger(step) ? String(step) : step, at));
  return {
    kind: 'json',
    success: fieldsAt(fields.success ?? {}, 'reply.success'),
    text: pathAt(fields.text, 'reply.text'),
    errors: listAt(fields.errors ?? [], 'reply.errors', pathAt),
  };
}

/** `otherKeys` are those that the file may have besides a profile's own. */
export function profileAt(fields: Fields, otherKeys: readonly string[]): Profile {
  refuseOtherKeys(fields, ['argv', 'variables', 'setVariables', 'timeoutMs', 'outputBytesMax', 'reply', ...otherKeys]);
  const set = Object.entries(fieldsAt(fields.setVariables ?? {}, 'setVariables'));
  return {
    argv: listAt(fields.argv, 'argv', argumentAt),
    variables: [...new Set(listAt(fields.variables, 'variables', variableAt))],
    setVariables: Object.fromEntries(
      set.map(([name, value]) => [variableAt(name, 'each key of setVariables'), argumentAt(value, name)]),
    ),
    timeoutMs: limitAt(fields.timeoutMs, 'timeoutMs', TIMEOUT_MS_MAX),
    outputBytesMax: limitAt(fields.outputBytesMax, 'outputBytesMax', OUTPUT_BYTES_MAX),
    reply: replyAt(fields.reply),
  };
}

export const readProfileFile = (file: string): Reading<Profile> =>
  readJson(file, (json) => profileAt(formatOne(json), ['format', 'about']));

export const shippedProfiles = (root: string): string[] =>
  namesIn(join(root, PROFILES)).flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []);

/** A bare name is always one that Poly ships, so no file of a project can stand in for it. */
export function readProfile(nameOrFile: string, root: string, cwd: string): Profile {
  const isFile = /[/\\]|\.json$/i.test(nameOrFile);
  const names = shippedProfiles(root);
  if (!isFile && !names.includes(nameOrFile)) {
    const advice = didYouMean(nameOrFile, names) ?? `use one of ${names.join(', ')}, or name a JSON file of your own.`;
    throw new UsageError(`\`${nameOrFile}\` is not a profile; ${advice}`);
  }
  const file = isFile ? resolve(cwd, nameOrFile) : join(root, PROFILES, `${nameOrFile}.json`);
  const profile = readProfileFile(file);
  if (profile.ok) return profile.value;
  throw new Failure(
    `The profile ${file} cannot be used: ${profile.reason}. Those in ${join(root, PROFILES)} show the form.`,
  );
}
