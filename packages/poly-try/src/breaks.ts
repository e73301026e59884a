// What one state or one step breaks, with the codes that the check gives it.
import { judgeRetries, type StandardLibrary } from '@poly-lang/check';
import { bareName, type Code, sameValue, type Truth } from '@poly-lang/core';
import { isEnabled, isInput } from './moves.ts';
import type { System } from './system.ts';
import { type Mishap, outsideDomain, showStray, type Transition, type World } from './world.ts';

export interface Break {
  readonly code: Code;
  readonly subject: string;
  readonly message: string;
}

export const broken = (code: Code, subject: string, how: string): Break => ({
  code,
  subject,
  message: `${subject} is broken: ${how}`,
});

const hasStrayed = ({ members }: System, { states }: World): boolean =>
  members.some(({ description }, at) => outsideDomain(description.fields, states[at]));

/** Beyond the domains an expression may have no value, and then nothing can be said of its property. */
function truthOf(probe: () => Truth, isBeyondDomains: () => boolean): Truth | null {
  try {
    return probe();
  } catch (error) {
    if (isBeyondDomains()) return null;
    throw error;
  }
}

export const stateTruth = (system: System, world: World, probe: number): Truth | null =>
  truthOf(
    () => system.stateProbes[probe](world.states),
    () => hasStrayed(system, world),
  );

function isStuck(system: System, world: World): boolean {
  const mustGoOn = system.members.some(
    ({ description, reference }, at) => !description.service && !reference.isTerminal(world.states[at]),
  );
  return mustGoOn && world.transit.length === 0 && !system.inputs.some((input) => isEnabled(system, world, input));
}

export function stateBreaks(system: System, world: World): Break[] {
  const isAlone = system.transit === null;
  const offsets = system.offsets.state;
  const breaks = system.properties.flatMap(({ kind, name }, at) =>
    kind === 'invariant' && stateTruth(system, world, offsets[at]) === 0
      ? broken(isAlone ? 'PL3001' : 'PL5401', name, 'it is false in this state')
      : [],
  );
  if (!isStuck(system, world)) return breaks;
  const subject = bareName(system.name);
  const message = `${subject} is stuck: this state is not terminal and accepts nothing`;
  return [...breaks, { code: isAlone ? 'PL3201' : 'PL5402', subject, message }];
}

function subjectOf({ members }: System, member: number, action: number): string {
  const { name, machine, description } = members[member];
  return (name === null ? '' : `${machine}.`) + description.actions[action].name;
}

function mishapBreak(subject: string, mishap: Mishap): Break {
  if (mishap.kind === 'nobody')
    return { code: 'PL5404', subject, message: `${subject} sends ${mishap.action} to none, so it is dropped` };
  if (mishap.kind === 'type')
    return {
      code: 'PL3102',
      subject,
      message: `${subject} sets ${showStray(mishap.part, 'type')}, so the step is refused`,
    };
  const strays = `sets ${showStray(mishap.part, 'domain')}`;
  return mishap.kind === 'unfit'
    ? { code: 'PL5408', subject, message: `${subject} sends ${mishap.action}, which ${strays}, so it is dropped` }
    : { code: 'PL3901', subject, message: `${subject} ${strays}; the check explores nothing beyond this` };
}

function propertyBreaks(system: System, { move: { offer }, before, after, step, post, mishaps }: Transition): Break[] {
  const [{ reference, description }] = system.members;
  const { offsets } = system;
  const { params, claims } = description.actions[offer.action];
  const isBeyondDomains = (): boolean =>
    mishaps.length > 0 ||
    [before, after].some((world) => hasStrayed(system, world)) ||
    !!outsideDomain(params, offer.data) ||
    (!!claims && (!offer.claims || !!outsideDomain(claims, offer.claims)));
  const tookEffect = step.outcome === 'accepted' && !mishaps.some(({ kind }) => kind === 'type');
  return system.properties.flatMap((property, at) => {
    const truth = (): Truth | null =>
      truthOf(() => reference.stepProbes[offsets.step[at]](before.states[0], offer, step, post), isBeyondDomains);
    const { kind, name } = property;
    if ((kind === 'reject' || (kind === 'step' && tookEffect)) && truth() === 0)
      return broken(kind === 'step' ? 'PL3002' : 'PL3003', name, 'it is false of this step');
    if (kind === 'never' && tookEffect && truth() === 1 && stateTruth(system, before, offsets.state[at]) === 1)
      return broken('PL3002', name, `this step emits ${description.effects[property.effect].name}`);
    return [];
  });
}

function effectBreaks(
  system: System,
  { before, post, intents }: Transition,
  subject: string,
  library: StandardLibrary,
): Break[] {
  const { effects } = system.members[0].description;
  const emitted = effects.filter((_, at) => intents.some((intent) => intent.kind === 'emit' && intent.effect === at));
  const breaks = emitted.flatMap((effect): Break[] => {
    const ruling = effect.class === 'irreversible' ? judgeRetries(effect, library) : null;
    return ruling && 'delivery' in ruling ? [{ code: ruling.code, subject: effect.name, message: ruling.message }] : [];
  });
  if (sameValue(before.states[0], post) && intents.some(({ kind }) => kind === 'emit' || kind === 'after')) {
    const message = `${subject} emits or arms something and leaves the state as it was, so a repeat does it twice`;
    breaks.push({ code: 'PL4002', subject, message });
  }
  return breaks;
}

function unlistedAnswers(system: System, { move: { member }, intents }: Transition): Break[] {
  const { description } = system.members[member];
  const answers = intents.flatMap((intent) => {
    if (intent.kind === 'emit') return description.effects[intent.effect].completions.map(({ action }) => action);
    return intent.kind === 'after' ? intent.action : [];
  });
  return [...new Set(answers)]
    .filter((action) => !isInput(system, member, action))
    .map((action) => subjectOf(system, member, action))
    .map((subject) => ({
      code: 'PL3904',
      subject,
      message: `this can cause ${subject}, which is not an input`,
    }));
}

/** In a configuration, as in its check, the machines' own properties are not judged. */
export function stepBreaks(system: System, taken: Transition, library: StandardLibrary): Break[] {
  const { move, before, after, mishaps } = taken;
  const subject = subjectOf(system, move.member, move.offer.action);
  const breaks = mishaps.map((mishap) => mishapBreak(subject, mishap));
  if (system.transit === null)
    return [...breaks, ...propertyBreaks(system, taken), ...effectBreaks(system, taken, subject, library)];
  breaks.push(...unlistedAnswers(system, taken));
  if (after.transit.length <= Math.max(system.transit, before.transit.length)) return breaks;
  const message = `${after.transit.length} messages are in transit, over the bound of ${system.transit}; the check explores nothing beyond this`;
  return [...breaks, { code: 'PL5301', subject: bareName(system.name), message }];
}
