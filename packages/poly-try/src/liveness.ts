// Whether a run that ends in a loop, or in a pause, is fair and never reaches a goal that it owes.
import { type FairMember, placesToJson } from '@poly-lang/core';
import { type Break, broken, stateTruth } from './breaks.ts';
import { deliveries, inputMoves } from './moves.ts';
import type { Moment } from './run.ts';
import type { System } from './system.ts';
import { isAccepted, type Move, moveKey, type World } from './world.ts';

/** The worlds and moves that come round for ever. A pause has one world and no move. */
interface Cycle {
  readonly worlds: readonly World[];
  readonly moves: readonly Move[];
}

/** Whether something is enabled in every world of the cycle, and never taken. */
function starves(enabledIn: readonly (readonly string[])[], taken: readonly string[]): boolean {
  const [served, enabled] = [new Set(taken), enabledIn.map((keys) => new Set(keys))];
  return enabledIn[0].some((key) => !served.has(key) && enabled.every((keys) => keys.has(key)));
}

function starvesGroup(system: System, { worlds, moves }: Cycle, group: readonly FairMember[]): boolean {
  const dataKey = ({ member, offer }: Move): string => {
    const { params } = system.members[member].description.actions[offer.action];
    return JSON.stringify(Object.values(placesToJson(params, offer.data)));
  };
  const offered = (world: World, perData: boolean): Move[] =>
    group.flatMap((each) => (each.perData === perData ? inputMoves(system, world, system.inputs[each.action]) : []));
  const isIn = (move: Move, perData: boolean): boolean =>
    group.some(({ action, perData: each }) => {
      const input = system.inputs[action];
      return each === perData && input.instance === move.member && input.action === move.offer.action;
    });
  // An action named without `(*)` belongs to the group of every value.
  const everyKey = [...new Set(offered(worlds[0], true).map(dataKey))];
  const keysOf = (split: readonly Move[], whole: readonly Move[]): string[] =>
    whole.length === 0 ? split.map(dataKey) : everyKey.length > 0 ? everyKey : [''];
  const accepted = (world: World, perData: boolean): Move[] =>
    offered(world, perData).filter((move) => isAccepted(system, world, move));
  const taken = (perData: boolean): Move[] => moves.filter((move) => !move.isDelivery && isIn(move, perData));
  return starves(
    worlds.map((world) => keysOf(accepted(world, true), accepted(world, false))),
    keysOf(taken(true), taken(false)),
  );
}

/** The loop starts in `moments[loop]`, and the last moment is in that same state. */
export function livenessBreaks(system: System, moments: readonly Moment[], loop: number): Break[] {
  const worlds = moments.map(({ world }) => world);
  const steps = moments.slice(loop + 1).flatMap(({ last }) => last ?? []);
  const moves = steps
    .filter(({ move, step }) => move.isDelivery || step.outcome === 'accepted')
    .map(({ move }) => move);
  const cycle = { worlds: worlds.slice(loop), moves };
  const waiting = cycle.worlds.map((world) => deliveries(world).map(moveKey));
  if (starves(waiting, moves.filter(({ isDelivery }) => isDelivery).map(moveKey))) return [];

  const offsets = system.offsets.state;
  return system.properties.flatMap((property, at) => {
    if (property.kind !== 'liveness') return [];
    const fallsShort = (owes: number): boolean => {
      const reachedAt = worlds.findLastIndex((world) => stateTruth(system, world, owes + 1) !== 0);
      if (reachedAt >= loop) return false;
      if (property.eventually) return reachedAt < 0;
      return worlds.slice(reachedAt + 1).some((world) => stateTruth(system, world, owes) === 1);
    };
    const cases = Array.from({ length: property.cases }, (_, which) => offsets[at] + 2 * which);
    if (!cases.some(fallsShort) || property.fair.some((group) => starvesGroup(system, cycle, group))) return [];
    const how = steps.length === 0 ? 'stop here' : 'repeat this loop';
    return broken('PL3301', property.name, `a fair run can ${how} for ever, short of its goal`);
  });
}
