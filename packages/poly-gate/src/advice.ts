// What real rules say of an instance. Each kind means what it does to the miner, with an instance for a case.
// A rule remembers a few numbers, so no step is looked at twice. Nothing that judges an intent imports this.
import type { MachineDescription } from '@poly-lang/core';
import type { Advice, RuleMemory } from './facts.ts';
import type { Adjudication, JudgedRule, Tie } from './judgements.ts';
import type { Standing } from './records.ts';
import { type SeenStep, valueAt, whyUntied } from './ties.ts';

export interface RealRule {
  readonly record: string;
  readonly by: string;
  readonly rule: JudgedRule;
  readonly tie: Tie;
}

/** Where an instance is when one of its intents is advised on. */
export interface Occasion {
  readonly machine: MachineDescription;
  readonly isTerminal: boolean;
  /** The intent's effect. */
  readonly effect: string;
}

type Said = Pick<Advice, 'finding' | 'message'>;

const GRAVITY: readonly Advice['finding'][] = ['broken', 'at-risk', 'pending', 'unknown', 'kept'];

export const realRuleOf = ({ id, by, body: { real, rule, tie }, flaw }: Standing<Adjudication>): RealRule[] =>
  real && tie && flaw === null ? [{ record: id, by, rule, tie }] : [];

function breaksOrder({ rule, tie }: RealRule, { a, b }: RuleMemory, action: string): boolean {
  const [isA, isB] = [action === tie.a, action === tie.b];
  switch (rule.kind) {
    case 'before':
      return isB && a === undefined;
    case 'at-most-once':
      return isA && a !== undefined;
    case 'never-both':
      return (isA && b !== undefined) || (isB && a !== undefined);
    case 'never-after':
      return isA && b !== undefined;
    default:
      return false;
  }
}

export function remember(real: RealRule, memory: RuleMemory, step: SeenStep): RuleMemory {
  const { rule, tie } = real;
  const { seq, action } = step;
  if (action !== tie.a && action !== tie.b) return memory;
  const next = { ...memory, [action === tie.a ? 'a' : 'b']: seq };
  if (rule.kind === 'bounds') {
    const value = valueAt(step, tie.value ?? '');
    if (typeof value !== 'number') return { ...next, blind: seq };
    return value < rule.min || value > rule.max ? { ...next, breach: seq, value } : next;
  }
  if (!tie.people) return breaksOrder(real, memory, action) ? { ...next, breach: seq } : next;
  const given = valueAt(step, tie.people[action === tie.a ? 0 : 1]);
  const person = typeof given === 'string' ? given : undefined;
  if (action === tie.a) return { ...next, person };
  if (memory.a === undefined) return next;
  if (person === undefined || memory.person === undefined) return { ...next, blind: seq };
  return { ...next, met: true, ...(person === memory.person && { breach: seq }) };
}

function breachText({ rule, tie: { a, b, value } }: RealRule, memory: RuleMemory): string {
  const at = `at step ${memory.breach}`;
  switch (rule.kind) {
    case 'before':
      return `${b} came ${at} with no ${a} before it`;
    case 'at-most-once':
      return `${a} came again ${at}`;
    case 'never-both':
      return `both have come: ${a} at step ${memory.a}, and ${b} at step ${memory.b}`;
    case 'never-after':
      return `${a} came ${at}, after ${b}`;
    case 'bounds':
      return `${a} had ${memory.value} for ${value} ${at}`;
    default:
      return `${b} ${at} was by whoever did the ${a} before it`;
  }
}

/** As the miner counts a rule's support. */
function applies({ rule: { kind } }: RealRule, { a, b, met }: RuleMemory): boolean {
  if (kind === 'different-people') return met === true;
  if (kind === 'never-both') return (a ?? b) !== undefined;
  return (kind === 'before' || kind === 'never-after' ? b : a) !== undefined;
}

function actionOnOk({ machine: { effects, actions }, effect }: Occasion): string | undefined {
  const ok = effects.find(({ name }) => name === effect)?.completions.find(({ outcome }) => outcome === 'ok');
  return ok && actions[ok.action].name;
}

function saidOf(real: RealRule, memory: RuleMemory, occasion: Occasion): Said | undefined {
  const { rule, tie } = real;
  const untied = whyUntied(rule, tie, occasion.machine);
  if (untied) return { finding: 'unknown', message: `in this instance's build, ${untied}` };
  if (memory.breach !== undefined) return { finding: 'broken', message: breachText(real, memory) };
  const onOk = actionOnOk(occasion);
  if (onOk !== undefined && breaksOrder(real, memory, onOk))
    return { finding: 'at-risk', message: `if this effect succeeds, its ${onOk} breaks the rule` };
  if (rule.kind === 'followed-by' && (memory.a ?? 0) > (memory.b ?? 0))
    return occasion.isTerminal
      ? { finding: 'broken', message: `it ended with no ${tie.b} after the ${tie.a} of step ${memory.a}` }
      : { finding: 'pending', message: `no ${tie.b} has yet followed the ${tie.a} of step ${memory.a}` };
  if (memory.blind !== undefined)
    return {
      finding: 'unknown',
      message: tie.people
        ? `nobody is named for the ${tie.b} of step ${memory.blind}, or for the ${tie.a} before it`
        : `step ${memory.blind} has no ${tie.value}`,
    };
  return applies(real, memory) ? { finding: 'kept', message: 'every step so far keeps it' } : undefined;
}

/** The gravest first. A rule that the instance has had no occasion to break says nothing. */
export function advise(rules: readonly RealRule[], memories: readonly RuleMemory[], occasion: Occasion): Advice[] {
  return rules
    .flatMap((real, at): Advice[] => {
      const said = saidOf(real, memories[at], occasion);
      const { record, by, rule } = real;
      const { id, text, support, broken } = rule;
      return said ? [{ rule: id, text, ...said, support, broken, record, by }] : [];
    })
    .sort((a, b) => GRAVITY.indexOf(a.finding) - GRAVITY.indexOf(b.finding));
}
