import { type Json, type JsonObject, UsageError } from '@poly-lang/core';
import type { Allowance, Grant, Mandate, Standing } from '@poly-lang/gate';
import type { Authority } from '@poly-lang/run/gate';
import type { LifeOptions } from '../people/calls.ts';
import { draftGrant, draftMandate, draftRevocation, inherit, parentFor } from '../people/drafts.ts';
import { paramsOfKind, refuseUnlessAmong } from '../people/names.ts';
import { type Sight, sightOf } from '../people/sight.ts';
import { linesText, rootOf, signInTerminal } from '../people/terminal.ts';
import { standingLines } from '../people/text.ts';
import { dataOf } from '../serving/data.ts';
import { lookAtKernel } from '../serving/session.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { millisecondsFlag, textFlag } from './flags.ts';
import { timeOf } from './time-flag.ts';

const TERMS = ['scopes', 'kind', 'value', 'ceiling', 'from', 'for', 'until', 'reason', 'out', 'seen'];

const listFlag = ({ options }: Invocation, flag: string): string[] => [options[flag] ?? []].flat().map(String);

function lifeOf(invocation: Invocation, isNeeded: boolean): LifeOptions {
  const [life, until, note] = ['for', 'until', 'reason'].map((flag) => textFlag(invocation, flag));
  if (life !== undefined && until !== undefined) throw new UsageError('Give `--for` or `--until`, not both.');
  if (isNeeded && (life ?? until) === undefined)
    throw new UsageError('It must end. Say when, as in `--for 8h` or `--until 2031-01-31`.');
  if (life !== undefined && /^[\d.\s]+$/.test(life))
    throw new UsageError(`\`--for\` needs a unit, as in ${life.trim()}h or ${life.trim()}d.`);
  return {
    expiresIn: millisecondsFlag(invocation, 'for'),
    expiresAt: until === undefined ? until : timeOf('until', until),
    note,
  };
}

async function list(invocation: Invocation, what: keyof Authority): Promise<CommandResult> {
  const stray = TERMS.find((flag) => invocation.options[flag] !== undefined);
  if (stray) throw new UsageError(`\`--list\` signs nothing. Leave it out, or leave out \`--${stray}\`.`);
  const [named] = invocation.operands;
  const all: readonly Standing<Grant | Mandate>[] = await lookAtKernel(
    invocation,
    rootOf(invocation),
    async (kernel) => (await (await sightOf(kernel)).authority())[what],
  );
  const records = all.filter(({ body }) => [undefined, 'agent' in body ? body.agent : body.credential].includes(named));
  const none = `There are no ${what}${named === undefined ? '' : ` for ${named}`} in this store.`;
  return {
    exitCode: 0,
    json: { [what]: records },
    text: () => records.map((record) => linesText(standingLines(record))).join('\n\n') || linesText([none]),
  };
}

export const runGrant: Runner = async (invocation) => {
  if (invocation.options.list) return list(invocation, 'grants');
  const [credential] = invocation.operands;
  const scopes = listFlag(invocation, 'scopes').flatMap((text) => text.normalize().match(/[^\s,]+/g) ?? []);
  return signInTerminal(invocation, 'grant', (sight) => {
    if (credential === undefined || scopes.length === 0)
      throw new UsageError('Name a credential and its scopes, as in `poly grant bank --scopes refund --for 30d`.');
    return draftGrant(sight, credential.normalize(), scopes, lifeOf(invocation, true));
  });
};

function pairsOf(invocation: Invocation, flag: string, known: readonly string[]): [string, string][] {
  return listFlag(invocation, flag).map((pair) => {
    const [, name, text] = /^([^={]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined)
      throw new UsageError(`\`--${flag}\` takes a parameter, \`=\` and a value, not \`${pair}\`.`);
    refuseUnlessAmong('None of those kinds has a parameter', name.normalize(), known);
    return [name.normalize(), text];
  });
}

/** A value or a ceiling holds for each of the kinds that has its parameter. */
function allowancesOf(invocation: Invocation, sight: Sight, kinds: readonly string[]): Allowance[] {
  const known = kinds.flatMap((kind) => paramsOfKind(sight, kind).map(({ name }) => name));
  const [listed, capped] = ['value', 'ceiling'].map((flag) => pairsOf(invocation, flag, known));
  return [...new Set(kinds)].map((kind) => {
    const params = paramsOfKind(sight, kind);
    const isOwn = ([name]: [string, string]): boolean => params.some((param) => param.name === name);
    const [values, ceilings] = [new Map<string, Json[]>(), new Map<string, number>()];
    for (const [name, text] of listed.filter(isOwn))
      values.set(name, [...(values.get(name) ?? []), (dataOf([`${name}=${text}`], params) as JsonObject)[name]]);
    for (const [name, text] of capped.filter(isOwn)) {
      if (ceilings.has(name)) throw new UsageError(`\`--ceiling\` gives ${name} twice. Keep one.`);
      if (!/^-?\d+(\.\d+)?$/.test(text))
        throw new UsageError(`The ceiling of \`${name}\` must be a plain number, as in 5000, not \`${text}\`.`);
      ceilings.set(name, Number(text));
    }
    return { kind, values: Object.fromEntries(values), ceilings: Object.fromEntries(ceilings) };
  });
}

export const runMandate: Runner = async (invocation) => {
  if (invocation.options.list) return list(invocation, 'mandates');
  const [agent] = invocation.operands;
  const usage = (): UsageError =>
    new UsageError('Name an agent and what it may cause, as in `poly mandate helper --kind bank.refund --for 8h`.');
  if (agent === undefined) throw usage();
  return signInTerminal(invocation, 'mandate', async (sight, author) => {
    const parent = await parentFor(sight, author, textFlag(invocation, 'from'));
    const given = listFlag(invocation, 'kind');
    const kinds = given.length > 0 ? given : parent?.body.allows.map(({ kind }) => kind);
    if (!kinds) throw usage();
    const allows = allowancesOf(invocation, sight, kinds).flatMap((each) =>
      parent ? inherit(each, parent.body) : each,
    );
    return draftMandate(sight, parent, agent, allows, lifeOf(invocation, !parent));
  });
};

export const runRevoke: Runner = (invocation) =>
  signInTerminal(invocation, 'revocation', (sight, author) =>
    draftRevocation(sight, author, invocation.operands[0], { note: textFlag(invocation, 'reason') }),
  );
