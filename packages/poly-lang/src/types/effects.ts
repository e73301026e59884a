// From the clauses of an effect or a decision to its description.
import type { EffectDescription, EffectItem } from '@poly-lang/core';
import { checkClause, checkDecision, checkLabels, clauseOf, titleOf } from './clauses.ts';
import { typeCompletion } from './completions.ts';
import { storedType } from './declarations.ts';
import { distinct, type EffectSignature } from './scope.ts';
import type { MachineScope } from './statements.ts';

const DEFAULT_RETRY = { attempts: 5, baseMs: 500, timeoutMs: 30_000 };

export function typeEffect(
  scope: MachineScope,
  effect: EffectItem,
  signature: EffectSignature,
  handled: ReadonlySet<string>,
): EffectDescription {
  const { unit } = scope;
  const clauses = distinct(unit, effect.clauses, 'the clause', (clause) => ({
    text: titleOf(clause),
    span: clause.span,
  }));
  for (const clause of clauses) checkClause(unit, clause, signature.params);
  checkLabels(unit, effect);
  const answer = effect.answer && storedType(unit, effect.answer);
  if (answer) checkDecision(unit, effect);
  const retry = clauseOf(effect, 'retry');
  const header = clauseOf(effect, 'header');
  const nature = clauseOf(effect, 'nature');
  return {
    name: signature.name,
    kind: signature.kind,
    class: clauseOf(effect, 'class')?.class ?? 'none',
    params: signature.params,
    ...(answer
      ? { ...DEFAULT_RETRY, attempts: 1, timeoutMs: clauseOf(effect, 'timeout')?.timeoutMs ?? 0 }
      : {
          attempts: retry?.attempts.value ?? DEFAULT_RETRY.attempts,
          baseMs: retry?.baseMs ?? DEFAULT_RETRY.baseMs,
          timeoutMs: retry?.timeoutMs ?? DEFAULT_RETRY.timeoutMs,
        }),
    idempotence: header
      ? { kind: 'header', header: header.header.value, windowMs: header.windowMs }
      : nature
        ? { kind: 'nature', nature: nature.nature.value }
        : null,
    oncePer: clauseOf(effect, 'oncePer')?.params.map(({ text }) => text) ?? [],
    completions: clauses.flatMap((clause) =>
      clause.kind === 'completion' ? typeCompletion(scope, clause, signature.params, answer, handled) : [],
    ),
  };
}
