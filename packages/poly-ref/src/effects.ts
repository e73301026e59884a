// Effects and decisions, with their defaults filled in.
import type { Clause, Completion, CompletionArgument, EffectDescription, EffectItem, Place } from '@poly-lang/core';
import { inParameterOrder } from './functions.ts';
import { constantValue } from './literals.ts';
import { notePassing } from './quantities.ts';
import type { Scope } from './scope.ts';
import { placesOf, shapeOfType } from './types.ts';
import { find, positionOf } from './values.ts';

const DEFAULT_RETRY = { attempts: 5, baseMs: 500, timeoutMs: 30_000 } as const;

type ClauseOf<Kind extends Clause['kind']> = Extract<Clause, { kind: Kind }>;

export function describeEffect(item: EffectItem, scope: Scope): EffectDescription {
  const clauses = <Kind extends Clause['kind']>(kind: Kind): ClauseOf<Kind>[] =>
    item.clauses.filter((clause): clause is ClauseOf<Kind> => clause.kind === kind);
  const name = item.name.text;
  const params = placesOf(item.params, scope);
  const retry = clauses('retry').at(0);
  const header = clauses('header').at(0);
  const nature = clauses('nature').at(0);
  const effect: EffectDescription = {
    name,
    kind: clauses('kind').at(0)?.text.value ?? name,
    class: clauses('class').at(0)?.class ?? 'none',
    params,
    attempts: retry?.attempts.value ?? DEFAULT_RETRY.attempts,
    baseMs: retry?.baseMs ?? DEFAULT_RETRY.baseMs,
    timeoutMs: retry?.timeoutMs ?? DEFAULT_RETRY.timeoutMs,
    idempotence:
      (header && { kind: 'header', header: header.header.value, windowMs: header.windowMs }) ??
      (nature && { kind: 'nature', nature: nature.nature.value }) ??
      null,
    oncePer: clauses('oncePer').flatMap((clause) => clause.params.map(({ text }) => text)),
    completions: clauses('completion').map((clause) => describeCompletion(clause, item, params, scope)),
  };
  if (item.answer === null) return effect;
  const timeoutMs = clauses('timeout').at(0)?.timeoutMs ?? DEFAULT_RETRY.timeoutMs;
  return { ...effect, kind: `decision.${name}`, class: 'none', attempts: 1, baseMs: DEFAULT_RETRY.baseMs, timeoutMs };
}

function describeCompletion(
  clause: ClauseOf<'completion'>,
  { answer }: EffectItem,
  effectParams: readonly Place[],
  scope: Scope,
): Completion {
  const action = positionOf(scope.actions, clause.call.callee.text);
  const { params } = scope.actions[action];
  const args = inParameterOrder(clause.call, params).map((arg, i): CompletionArgument => {
    if (arg.kind === 'member' && arg.target.kind === 'name' && arg.target.name === clause.result?.text) {
      if (answer !== null && arg.member.text === 'answer')
        notePassing(shapeOfType(answer, scope), params[i].shape, scope.starts);
      return { kind: 'result', field: arg.member.text };
    }
    const param = arg.kind === 'name' ? find(effectParams, arg.name) : -1;
    if (param < 0) return { kind: 'constant', value: constantValue(arg, scope, params[i].shape) };
    notePassing(effectParams[param].shape, params[i].shape, scope.starts);
    return { kind: 'param', param };
  });
  return { outcome: clause.outcome, action, args };
}
