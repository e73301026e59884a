import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import type { Adjudication, Standing } from '@poly-lang/gate';
import type { Kernel } from '@poly-lang/run';
import { readAdjudications } from '@poly-lang/run/gate';
import { CERTIFICATE_PATH } from '../admission/places.ts';
import type { TieOptions } from '../advice/calls.ts';
import { draftAdjudication } from '../advice/drafts.ts';
import { ruleJudgement } from '../advice/lists.ts';
import { type MinedRules, NO_RULES_FILE, readMinedRules, ruleNamed } from '../advice/rules-file.ts';
import { rulesLines } from '../advice/text.ts';
import { linesText, rootOf, signInTerminal } from '../people/terminal.ts';
import { forTerminal } from '../serving/session.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { look } from './inbox.ts';
import { storeFlags } from './store-flags.ts';

const JUDGING_FLAGS = ['action', 'value', 'person', 'reason'];

/** An activity may hold `=`, and a name of the program's may not. */
function pairsFlag({ options }: Invocation, flag: string, form: string): Record<string, string> | undefined {
  const pairs = new Map<string, string>();
  for (const given of [options[flag] ?? []].flat().map(String)) {
    const [, left, right] = /^(.+)=([^=]+)$/s.exec(given) ?? [];
    if (left === undefined) throw new UsageError(`\`--${flag}\` takes ${form}, not \`${given}\`.`);
    if (pairs.has(left)) throw new UsageError(`\`--${flag}\` gives ${left} twice. Keep one.`);
    pairs.set(left, right);
  }
  return pairs.size > 0 ? Object.fromEntries(pairs) : undefined;
}

function tieFlags(invocation: Invocation): TieOptions {
  const [person, ...others] = [invocation.options.person ?? []].flat().map(String);
  const isForBoth = person !== undefined && others.length === 0 && !person.includes('=');
  return {
    machine: textFlag(invocation, 'machine'),
    actions: pairsFlag(invocation, 'action', 'ACTIVITY=ACTION'),
    value: textFlag(invocation, 'value'),
    people: isForBoth ? person : pairsFlag(invocation, 'person', 'one PLACE, or ACTION=PLACE for each action'),
  };
}

/** Rules can be read as soon as they are mined, when there is no store yet. */
async function judgedIn(invocation: Invocation, root: string): Promise<Standing<Adjudication>[]> {
  const isDefault = storeFlags(invocation).store === undefined;
  if (isDefault && !existsSync(join(root, CERTIFICATE_PATH))) return [];
  return look(invocation, root, (store, { keyrings }) => readAdjudications(store, keyrings())).catch(
    (error: unknown) => {
      if (isDefault && error instanceof Failure && error.message.startsWith('There is no store at')) return [];
      throw error;
    },
  );
}

function list(mined: MinedRules | undefined, all: readonly Standing<Adjudication>[], named?: string): CommandResult {
  const judged = all.map(({ body }) => body.rule);
  if (!mined && all.length === 0) throw new Failure(NO_RULES_FILE);
  const wanted = named === undefined ? [...(mined?.rules ?? []), ...judged] : [ruleNamed(named, mined, judged)];
  const rules = wanted
    .filter(({ id }, at) => wanted.findIndex((other) => other.id === id) === at)
    .map((rule) => ({ ...rule, judgements: all.filter(({ body }) => body.rule.id === rule.id).map(ruleJudgement) }));
  return { exitCode: 0, json: { file: mined?.path ?? null, rules }, text: () => linesText(rulesLines(rules)) };
}

async function adjudicate(invocation: Invocation): Promise<CommandResult> {
  const { options, operands, cwd } = invocation;
  const [named] = operands;
  const asked = ['real', 'not-real', 'as'].filter((flag) => options[flag] !== undefined);
  if (asked.length > 1) throw new UsageError('Give only one of `--real`, `--not-real` and `--as`.');
  if (asked.length > 0 && named === undefined)
    throw new UsageError('Name the rule, by its id or the start of that. `poly adjudicate` lists them.');
  const isJudging = options.real === true || options['not-real'] === true;
  const idle = isJudging ? [] : [...JUDGING_FLAGS, ...(asked.length === 0 ? ['out', 'machine'] : [])];
  const stray = idle.find((flag) => options[flag] !== undefined);
  if (stray) throw new UsageError(`\`--${stray}\` goes with \`--real\` or \`--not-real\`. Give one, or leave it out.`);

  const [root, file] = [rootOf(invocation), textFlag(invocation, 'rules')];
  const mined = readMinedRules(root, file && resolve(cwd, file));
  if (isJudging) {
    const more = { ...tieFlags(invocation), note: textFlag(invocation, 'reason') };
    return signInTerminal(invocation, 'adjudication', ({ programs }, _author, kernel) =>
      draftAdjudication(kernel as Kernel, programs, mined, named, options.real === true, more),
    );
  }
  const judged = await judgedIn(invocation, root);
  if (asked.length === 0) return list(mined, judged, named);
  const rule = ruleNamed(
    named,
    mined,
    judged.map(({ body }) => body.rule),
  );
  return (await import('./adjudicate-as.ts')).stateRule(invocation, root, rule, judged);
}

export const runAdjudicate: Runner = (invocation) =>
  adjudicate(invocation).catch((error: unknown) => Promise.reject(forTerminal(error)));
