// A checker that is slow and plain, written from the language's definition and not from poly-check.
import { configurationsOf, referencesOf } from '../references.ts';
import { explore } from './graph.ts';
import { canBeMissed } from './liveness.ts';
import { rulesOf } from './rules.ts';
import { solicitingEnvironment } from './solicited.ts';
import { exploreSystem } from './system.ts';
import { systemRulesOf } from './system-rules.ts';
import { shortestFailure } from './watches.ts';

function judged(graph, rule) {
  const { watches = [], promises = [], groups } = rule;
  const steps = Math.min(...watches.map((each) => shortestFailure(graph, each)));
  const isFound = Number.isFinite(steps) || promises.some((promise) => canBeMissed(graph, groups, promise));
  // What was not found may lie beyond a step whose target is left unexplored, or an input that is not listed.
  const unfound = graph.edges.some(({ strays, asksUnlisted }) => strays || asksUnlisted)
    ? 'unknown'
    : rule.isWanted
      ? 'broken'
      : 'holds';
  const found = rule.isWanted ? 'holds' : 'broken';
  return { ...rule, steps, isFound, status: isFound ? found : rule.isVacuous ? 'vacuous' : unfound };
}

/** For each machine and configuration its graph and its judged rules, or null if it has more than `statesMax` states. */
export function checkNaively(source, statesMax) {
  const machines = referencesOf(source);
  const descriptions = machines.map(({ reference }) => reference.description);
  const withRules = (graph, of) => ({ graph, rules: of(graph).map((rule) => judged(graph, rule)) });
  const alone = machines.map(({ decl, reference }) => {
    const graph = explore(reference, descriptions, statesMax);
    return graph && { ...withRules(graph, rulesOf), soliciting: solicitingEnvironment(graph.description, decl) };
  });
  const together = configurationsOf(source).map((system) => {
    const graph = exploreSystem(system, descriptions, statesMax);
    return graph && withRules(graph, systemRulesOf);
  });
  return [...alone, ...together];
}
