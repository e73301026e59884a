// A checker that is slow and plain, written from the language's definition and not from poly-check.
import { referencesOf } from '../references.ts';
import { explore } from './graph.ts';
import { canBeMissed } from './liveness.ts';
import { rulesOf } from './rules.ts';
import { solicitingEnvironment } from './solicited.ts';
import { shortestFailure } from './watches.ts';

function judged(graph, rule) {
  const { watches = [], promises = [], groups } = rule;
  const steps = Math.min(...watches.map((each) => shortestFailure(graph, each)));
  const isBroken = Number.isFinite(steps) || promises.some((promise) => canBeMissed(graph, groups, promise));
  return { ...rule, steps, status: isBroken ? 'broken' : rule.isVacuous ? 'vacuous' : 'holds' };
}

/** For each machine its graph and its judged rules, or null if it has more than `statesMax` states. */
export function checkNaively(source, statesMax) {
  const machines = referencesOf(source);
  const descriptions = machines.map(({ reference }) => reference.description);
  return machines.map(({ decl, reference }) => {
    const graph = explore(reference, descriptions, statesMax);
    if (!graph) return null;
    const rules = rulesOf(graph).map((rule) => judged(graph, rule));
    return { graph, rules, soliciting: solicitingEnvironment(graph.description, decl) };
  });
}
