// What a machine's run has emitted so far, for the rules that no single step can break.
import { type EffectDescription, type Intent, showCount, showValue } from '@poly-lang/core';
import { type Break, broken } from './breaks.ts';
import { isEnabled } from './moves.ts';
import type { System } from './system.ts';
import type { Transition, World } from './world.ts';

type Emission = Extract<Intent, { kind: 'emit' }>;

export interface Tallies {
  /** By path property, kind and value of its `per`. */
  readonly emitted: ReadonlyMap<string, number>;
  /** For each effect, how many answers each awaits, if every shared completion answers another effect when it can. */
  readonly awaited: readonly (readonly number[])[];
}

const effectsOf = ({ members, transit }: System): readonly EffectDescription[] =>
  transit === null ? members[0].description.effects : [];

export function noTallies(system: System): Tallies {
  const effects = effectsOf(system);
  return { emitted: new Map(), awaited: effects.map(() => effects.map(() => 0)) };
}

const isAnsweredBy = ({ completions }: EffectDescription, action: number): boolean =>
  completions.some((completion) => completion.action === action);

/** Counts the emission in `emitted`. */
function pathBreaks(system: System, emitted: Map<string, number>, { effect, args }: Emission): Break[] {
  const effects = effectsOf(system);
  const { kind, params } = effects[effect];
  return system.properties.flatMap((property) => {
    if (property.kind !== 'path') return [];
    const { name, rules, per } = property;
    const param = params.findIndex((each) => each.name === per);
    const keyOf = (counted: string): string => JSON.stringify([name, counted, args[param]]);
    const forWhom = param < 0 ? '' : ` for ${per} ${showValue(params[param].shape, args[param])}`;
    const count = (emitted.get(keyOf(kind)) ?? 0) + 1;
    const isOncePer = effects.every((each) => each.kind !== kind || (per !== null && each.oncePer.join() === per));
    const breaks = rules.flatMap((rule) => {
      if (rule.kind === 'before' && rule.later === kind && !emitted.has(keyOf(rule.earlier)))
        return broken('PL4001', name, `${kind} is emitted${forWhom} with no ${rule.earlier} before it`);
      if (rule.kind === 'count' && rule.effectKind === kind && count > rule.limit && !(isOncePer && rule.limit > 0))
        return broken('PL4001', name, `${kind} is emitted ${showCount(count, 'time')}${forWhom}`);
      return [];
    });
    emitted.set(keyOf(kind), count);
    return breaks;
  });
}

export function tally(system: System, before: Tallies, taken: Transition): [Tallies, Break[]] {
  const effects = effectsOf(system);
  if (effects.length === 0 || taken.step.outcome !== 'accepted') return [before, []];
  const emissions = taken.intents.filter((intent) => intent.kind === 'emit');
  const emitted = new Map(before.emitted);
  const breaks = emissions.flatMap((emission) => pathBreaks(system, emitted, emission));
  const awaited = before.awaited.map((counts, watched) => {
    const owed = [...effects.keys()].filter(
      (at) => counts[at] > 0 && isAnsweredBy(effects[at], taken.move.offer.action),
    );
    const answered = owed.find((at) => at !== watched) ?? owed[0];
    return counts.map(
      (count, at) => count - Number(at === answered) + emissions.filter((each) => each.effect === at).length,
    );
  });
  return [{ emitted, awaited }, breaks];
}

/** The counts that even an empty run breaks. */
export function hopelessCounts({ properties }: System): Break[] {
  return properties.flatMap((property) =>
    property.kind === 'path' && property.rules.some((rule) => rule.kind === 'count' && rule.limit < 0)
      ? broken('PL4001', property.name, 'no count is below 0')
      : [],
  );
}

/** The completions that fairness relies on, and that this state would lose. */
export function lostCompletions(system: System, world: World, { awaited }: Tallies): Break[] {
  const [{ description, reference }] = system.members;
  if (system.transit !== null || reference.isTerminal(world.states[0])) return [];
  const relied = system.properties.flatMap((property) => (property.kind === 'liveness' ? property.fair.flat() : []));
  return [...new Set(relied.map(({ action }) => action))].flatMap((action): Break[] => {
    const effect = description.effects.find((each, at) => awaited[at][at] > 0 && isAnsweredBy(each, action));
    if (!effect || isEnabled(system, world, { instance: 0, action })) return [];
    const subject = description.actions[action].name;
    const message = `this state rejects ${subject} while ${effect.name} awaits an answer, which would be lost`;
    return [{ code: 'PL5409', subject, message }];
  });
}
