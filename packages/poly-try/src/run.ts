// A run is a chain of moments, each of which knows the one before it. Nothing in it changes, so undo is a step back.
import { NOTHING_PENDING, type Pending, requestsOf, type StandardLibrary } from '@poly-lang/check';
import { type Break, stateBreaks, stepBreaks } from './breaks.ts';
import type { Member, System } from './system.ts';
import { hopelessCounts, lostCompletions, noTallies, type Tallies, tally } from './tallies.ts';
import { type Move, type Transition, transition, type World } from './world.ts';

export interface Moment {
  /** How many steps led here. */
  readonly length: number;
  readonly world: World;
  readonly tallies: Tallies;
  /** For each member, the effects and timers whose answers have not come. */
  readonly pending: readonly Pending[];
  /** What the last step and this state break. */
  readonly breaks: readonly Break[];
  readonly last: (Transition & { readonly isUnsolicited: boolean; readonly from: Moment }) | null;
}

function requests({ description, module }: Member): ReturnType<typeof requestsOf> {
  return requestsOf(
    description,
    module.intentForms.flatMap((form) => (form.kind === 'after' ? form.action : [])),
  );
}

/** Whether the move is a completion or a timer's action that nothing asked for. */
export function isUnsolicited(system: System, { pending }: Moment, { member, offer, isDelivery }: Move): boolean {
  return !isDelivery && requests(system.members[member]).given(pending[member], offer).length === 0;
}

export function begin(system: System, world: World = { states: system.initial, transit: [] }): Moment {
  return {
    length: 0,
    world,
    tallies: noTallies(system),
    pending: system.members.map(() => NOTHING_PENDING),
    breaks: [...stateBreaks(system, world), ...hopelessCounts(system)],
    last: null,
  };
}

export function advance(system: System, from: Moment, move: Move, library: StandardLibrary): Moment {
  const taken = transition(system, from.world, move, from.length);
  const { after: world, step, intents } = taken;
  const [tallies, pathBreaks] = tally(system, from.tallies, taken);
  const { given, asking } = requests(system.members[move.member]);
  const owed = from.pending[move.member];
  const isAnswer = step.outcome === 'accepted' && !move.isDelivery;
  const hasMoved = move.isDelivery || world.states !== from.world.states;
  return {
    length: from.length + 1,
    world,
    tallies,
    pending: from.pending.with(move.member, asking((isAnswer && given(owed, move.offer)[0]) || owed, intents)),
    breaks: [
      ...stepBreaks(system, taken, library),
      ...pathBreaks,
      ...(hasMoved ? [...stateBreaks(system, world), ...lostCompletions(system, world, tallies)] : []),
    ],
    last: { ...taken, isUnsolicited: isUnsolicited(system, from, move), from },
  };
}

/** From the start to `end`. */
export function momentsTo(end: Moment): Moment[] {
  const moments = [end];
  for (let { last } = end; last; { last } = last.from) moments.push(last.from);
  return moments.reverse();
}
