// Reads the `rules.json` that `poly mine` wrote. Anyone may have edited it, so a rule's id and sentence are worked
// out again from what it states: a person must not read one rule and sign another.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, isObject, type Json, messageOf } from '@poly-lang/core';
import { isJudgedRule, type JudgedRule } from '@poly-lang/gate';
import { ruleId } from '@poly-lang/mine/rule-id';
import { renamed, type Statement, sentenceOf } from '@poly-lang/mine/shared';
import { decodeText } from '@poly-lang/pins/files';
import { RuntimeError } from '@poly-lang/run';
import { readIfThere } from '../admission/disk.ts';
import { badRequest } from '../people/names.ts';

const NAME = 'rules.json';
const CANDIDATES_SHOWN = 3;

export interface MinedRules {
  readonly path: string;
  readonly rules: readonly JudgedRule[];
  /** A person may know better than the miner, so these can be judged too. */
  readonly dropped: readonly JudgedRule[];
  /** The mined program's, by activity. */
  readonly actions: ReadonlyMap<string, string>;
}

function ruleIn(json: Json): JudgedRule | string {
  if (!isObject(json)) return 'is not an object';
  const { id, text, support, broken, confidence } = json;
  const statement = renamed(json as Statement<string>, (name) => name);
  const rule = { id, text, ...statement, support, broken, confidence } as JudgedRule;
  if (!isJudgedRule(rule) || rule.broken > rule.support) return 'lacks a part, or has a wrong one';
  return rule.id === ruleId(statement) && rule.text === sentenceOf(statement)
    ? rule
    : 'was edited: its id or its text is not that of what it states';
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function readFile(path: string): MinedRules | undefined {
  const unfit = (why: string): Failure =>
    new Failure(`${path} is not a ${NAME} as \`poly mine --out\` writes it: ${why}. Mine the log again.`);
  const bytes = readIfThere(path);
  if (!bytes) return undefined;
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw unfit(messageOf(error));
  }
  if (!isObject(json) || json.format !== 'poly-rules') throw unfit('its `format` is not "poly-rules"');
  if (json.version !== 1) throw unfit('this Poly reads only its `version` 1');
  const [rules, dropped] = [json.rules, json.dropped ?? []].map((list, which) => {
    const key = which === 0 ? 'rules' : 'dropped';
    if (!Array.isArray(list)) throw unfit(`\`${key}\` is not a list`);
    return list.map((each: Json, at) => {
      const rule = ruleIn(each);
      if (typeof rule === 'string') throw unfit(`entry ${at + 1} of \`${key}\` ${rule}`);
      return rule;
    });
  });
  const actions = Object.entries(isObject(json.actions) ? json.actions : {});
  return { path, rules, dropped, actions: new Map(actions.map(([activity, action]) => [activity, String(action)])) };
}

/** `given` is the file or its folder. Without it, the project's own is taken, if it has one. */
export function readMinedRules(root: string, given: string | undefined): MinedRules | undefined {
  if (given === undefined) return readFile(join(root, NAME)) ?? readFile(join(root, 'mined', NAME));
  const path = isFolder(given) ? join(given, NAME) : given;
  const mined = readFile(path);
  if (mined) return mined;
  throw new Failure(`There is no file ${path}. \`poly mine LOG --out FOLDER\` writes one.`);
}

export const NO_RULES_FILE = `No ${NAME} is in the project's folder, or in its \`mined\`. Name the one that \`poly mine --out\` wrote, with \`--rules\`.`;

/** By its id, its sentence, or the start of its id or of the digest in that. The file's evidence is the newer. */
export function ruleNamed(named: unknown, mined: MinedRules | undefined, judged: readonly JudgedRule[]): JudgedRule {
  if (typeof named !== 'string' || named === '') throw badRequest('Name a rule by its id, or the start of that.');
  const all = [...judged, ...(mined?.dropped ?? []), ...(mined?.rules ?? [])];
  const rules = [...new Map(all.map((rule) => [rule.id, rule])).values()];
  const matching = rules.filter(
    ({ id, kind, text }) => text === named || id.startsWith(named) || id.startsWith(`${kind}-${named}`),
  );
  // A start that is unique in the list must do, though a dropped rule shares it.
  const listed = matching.filter(({ id }) => [...judged, ...(mined?.rules ?? [])].some((rule) => rule.id === id));
  const found = listed.length > 0 ? listed : matching;
  if (found.length === 1) return found[0];
  const some = found.slice(0, CANDIDATES_SHOWN).map(({ id }) => id);
  if (found.length > 1)
    throw badRequest(`${found.length} rules start with ${named}, such as ${some.join(', ')}. Give more of the id.`);
  const hint = /[/\\]|\.json$/.test(named)
    ? 'A file of rules is given with `--rules`.'
    : mined
      ? `\`poly adjudicate\` lists those of ${mined.path}.`
      : NO_RULES_FILE;
  throw new RuntimeError('not-found', `There is no rule ${JSON.stringify(named.slice(0, 100))}. ${hint}`);
}
