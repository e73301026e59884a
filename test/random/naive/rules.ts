// Section 5 of the language, row by row. A rule has a code and a subject, and is broken when one of its `watches`
// can fail or one of its `promises` can be missed. One that `isWanted` is broken when none can.
import { readFileSync } from 'node:fs';
import { times } from '../dice.ts';
import { keyOf } from './domains.ts';
import { fairGroups } from './liveness.ts';
import { watch } from './watches.ts';

const { natures } = JSON.parse(readFileSync(new URL('../../../pins/stdlib.json', import.meta.url), 'utf8'));

const [FALSE, TRUE, IDLY_TRUE] = [0, 1, 2];
const HOUR_MS = 3_600_000;
const OUTSTANDING_MAX = 64;
const SHARED_OUTSTANDING_MAX = 3;

export const onStep = (failsOn) => [watch({ failsOn })];
export const inState = (failsIn) => [watch({ failsIn })];
const emitsEffect = (effect) => (edge) => edge.to !== null && edge.emits.some((emit) => emit.effect === effect);

function pathRule({ description: { effects }, moves }, { rules, per }) {
  const emitted = moves.flatMap(({ emits }) => emits);
  const kindOf = (emit) => effects[emit.effect].kind;
  const perValueOf = (emit) =>
    per && keyOf(emit.args[effects[emit.effect].params.findIndex(({ name }) => name === per)]);
  const isOncePer = (kind) => effects.every((effect) => effect.kind !== kind || keyOf(effect.oncePer) === keyOf([per]));

  function watchFor(rule, value) {
    const kindsOn = ({ emits }) => emits.filter((emit) => perValueOf(emit) === value).map(kindOf);
    if (rule.kind === 'count') {
      const next = (count, edge) => count + kindsOn(edge).filter((kind) => kind === rule.effectKind).length;
      return watch({ next, failsIn: (_, count) => count > rule.limit });
    }
    const afterKind = (seen, kind) => seen || (kind === rule.later ? 'too soon' : kind === rule.earlier && 'earlier');
    const next = (memory, edge) => kindsOn(edge).reduce(afterKind, memory);
    return watch({ start: false, next, failsIn: (_, seen) => seen === 'too soon' });
  }

  const values = [...new Set([null, ...emitted.map(perValueOf)])];
  const holdsOutright = (rule) => rule.limit > 0 && isOncePer(rule.effectKind);
  const needed = rules.flatMap((rule) =>
    rule.kind === 'before' ? [rule.later] : rule.limit > 0 ? [rule.effectKind] : [],
  );
  return {
    code: 'PL4001',
    watches: rules
      .filter((rule) => !holdsOutright(rule))
      .flatMap((rule) => values.map((value) => watchFor(rule, value))),
    isVacuous: needed.some((kind) => !emitted.map(kindOf).includes(kind)),
  };
}

export function propertyRules(graph) {
  const { description, nodes, edges } = graph;
  let [stateProbes, stepProbes] = [0, 0];
  const reader = (probe) => (place) => place.truths[probe];
  const [stateProbe, stepProbe] = [() => reader(stateProbes++), () => reader(stepProbes++)];
  const isIdle = (truth, places) => places.every((place) => truth(place) === IDLY_TRUE);

  function ruleOf(property) {
    switch (property.kind) {
      case 'invariant': {
        const truth = stateProbe();
        return { code: 'PL3001', watches: inState((node) => truth(node) === FALSE), isVacuous: isIdle(truth, nodes) };
      }
      case 'reachable': {
        const truth = stateProbe();
        return { code: 'PL3004', watches: inState((node) => truth(node) === TRUE), isWanted: true };
      }
      case 'step': {
        const truth = stepProbe();
        const judged = edges.filter(({ strays }) => !strays);
        const watches = onStep((edge) => edge.to !== null && truth(edge) === FALSE);
        return { code: 'PL3002', watches, isVacuous: isIdle(truth, judged) };
      }
      case 'reject': {
        const truth = stepProbe();
        return { code: 'PL3003', watches: onStep((edge) => truth(edge) === FALSE), isVacuous: isIdle(truth, edges) };
      }
      case 'never': {
        const [during, emits] = [stateProbe(), stepProbe()];
        return {
          code: 'PL3002',
          watches: onStep((edge) => edge.to !== null && during(edge.from) === TRUE && emits(edge) === TRUE),
          isVacuous: nodes.every((node) => during(node) === FALSE) || !edges.some(emitsEffect(property.effect)),
        };
      }
      case 'path':
        return pathRule(graph, property);
      default: {
        const promises = times(property.cases, () => {
          const [from, goal] = [stateProbe(), stateProbe()];
          const { eventually } = property;
          return { isMade: (node) => from(node) === TRUE, isKept: (node) => goal(node) === TRUE, eventually };
        });
        const isVacuous = !promises.some(({ isMade }) => nodes.some(isMade));
        return { code: 'PL3301', promises, groups: fairGroups(description, property.fair), isVacuous };
      }
    }
  }

  return description.properties.map((property) => ({ subject: property.name, isProperty: true, ...ruleOf(property) }));
}

function lostReplyWatches({ effects, properties }, action) {
  if (!properties.some(({ fair }) => fair?.flat().some((member) => member.action === action))) return [];
  const isRefusedIn = ({ isTerminal, edges }) =>
    !isTerminal && !edges.some(({ offer, isAccepted }) => offer.action === action && isAccepted);
  return effects.flatMap(({ completions }, effect) => {
    const completing = completions.map((completion) => completion.action);
    const sharers = effects.flatMap((other, at) =>
      at !== effect && other.completions.some((each) => completing.includes(each.action)) ? [at] : [],
    );
    // The watched effect comes last, so a shared completion answers any other first.
    const counted = [...sharers, effect];
    const countsIn = (memory) => (memory ? memory.split(',').map(Number) : counted.map(() => 0));
    const next = (memory, { offer, emits }) => {
      const counts = countsIn(memory);
      const answers = (each, at) =>
        counts[at] > 0 && effects[each].completions.some((one) => one.action === offer.action);
      const answered = counted.findIndex(answers);
      const after = counted.map((each, at) => {
        const total = counts[at] - Number(at === answered) + emits.filter((emit) => emit.effect === each).length;
        return Math.min(each === effect ? OUTSTANDING_MAX : SHARED_OUTSTANDING_MAX, total);
      });
      return after.join();
    };
    const failsIn = (node, memory) => countsIn(memory).at(-1) > 0 && isRefusedIn(node);
    return completing.includes(action) ? [watch({ next, failsIn })] : [];
  });
}

function actionRules({ description }) {
  return description.actions.flatMap(({ name: subject }, action) => {
    const isOffered = (edge) => edge.offer.action === action;
    const isIdleEmit = (edge) =>
      isOffered(edge) && edge.to === edge.from && edge.intents.some(({ kind }) => kind === 'emit' || kind === 'after');
    const takenTwice = watch({
      next: (_, edge) => (isIdleEmit(edge) ? keyOf(edge.offer) : 0),
      failsOn: (edge, last) => last !== 0 && last === keyOf(edge.offer),
    });
    return [
      { code: 'PL3102', subject, watches: onStep((edge) => isOffered(edge) && edge.leavesType) },
      { code: 'PL3901', subject, watches: onStep((edge) => isOffered(edge) && edge.leavesDomain) },
      { code: 'PL4002', subject, watches: [takenTwice] },
      { code: 'PL5409', subject, watches: lostReplyWatches(description, action) },
    ];
  });
}

function retryRules({ description }) {
  return description.effects.flatMap((effect, at) => {
    const { name: subject, attempts, baseMs, timeoutMs, idempotence } = effect;
    const waits = times(attempts - 1, (n) => Math.min(baseMs * 2 ** n, HOUR_MS));
    const horizonMs = waits.reduce((sum, wait) => sum + wait, attempts * timeoutMs);
    const code = [
      attempts > 1 && !idempotence && 'PL4003',
      idempotence?.kind === 'header' && idempotence.windowMs < horizonMs && 'PL4004',
      idempotence?.kind === 'nature' && !natures.includes(idempotence.nature) && 'PL4005',
    ].find(Boolean);
    return effect.class === 'irreversible' && code ? [{ code, subject, watches: onStep(emitsEffect(at)) }] : [];
  });
}

function deadlockRules({ description: { name, service } }) {
  const isStuck = ({ isTerminal, edges }) => !isTerminal && !edges.some(({ isAccepted }) => isAccepted);
  return service ? [] : [{ code: 'PL3201', subject: name.split('.').at(-1), watches: inState(isStuck) }];
}

export const rulesOf = (graph) => [propertyRules, actionRules, retryRules, deadlockRules].flatMap((of) => of(graph));
