// Why a move is not accepted, in words.
import type { System } from './system.ts';
import { type Move, outsideDomain, showStray, stepOf, type World } from './world.ts';

/** As in `rejected "busy" by line 12: require …`. Null if the move is accepted. */
export function whyRefused(system: System, world: World, move: Move): string | null {
  const { description, blame } = system.members[move.member];
  const { name, params, claims } = description.actions[move.offer.action];
  const step = stepOf(system, world, move);
  if (step.outcome === 'accepted') return null;
  if (step.outcome === 'unhandled') return `unhandled: there is no \`on ${name}\``;
  const rejected = `rejected ${JSON.stringify(step.reason)}`;
  const culprit = blame(world.states[move.member], move.offer);
  if (culprit)
    return `${rejected} by line ${culprit.line}: ${culprit.text.replace(/ else reject "(?:[^"\\]|\\.)*"$/, '')}`;
  const { data, claims: claimed } = move.offer;
  const stray = outsideDomain(params, data) ?? (claims && claimed && outsideDomain(claims, claimed));
  if (step.reason !== 'outside-check-domain' || !stray) return rejected;
  return `${rejected}: it sets ${showStray(stray, 'domain')}`;
}
