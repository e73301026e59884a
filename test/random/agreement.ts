// What it means for the result of a check to agree with the naive checker.
import { expect } from 'vitest';
import { checkNaively } from './naive/check.ts';
import { keyOf } from './naive/domains.ts';
import { isMissedBy } from './naive/liveness.ts';
import { allows } from './naive/solicited.ts';
import { endsInFailure, shortestFailure } from './naive/watches.ts';

/** These come from the text alone, and no search has a say in them. */
const STATIC_FINDINGS = ['PL1301', 'PL6301'];
/** These are about an effect's clauses, and need no witness. */
const UNWITNESSED = ['PL4004', 'PL4005'];
const INCONCLUSIVE = ['PL3901', 'PL3902'];

const titleOf = ({ code, subject }) => `${code} ${subject}`;

/** The edges of a witness, each of which must be a step that poly-ref takes just as it is shown. */
function replay({ reference, description, nodes }, witness) {
  expect(keyOf(witness.initial)).toBe(keyOf(reference.stateToJson(reference.initial)));
  let node = nodes[0];
  return witness.steps.map((step) => {
    expect(node, 'only the last step may be refused, or leave a domain').not.toBeNull();
    const offer = reference.offerFromJson(step.action, step.data, step.claims);
    const edge = node.edges.find((each) => keyOf(each.offer) === keyOf(offer));
    expect(edge, `${step.text.offer} is inside the domains`).toBeDefined();
    const shown = step.intents.map(({ intent, effect, key, data = {} }) => [intent, effect ?? key, data]);
    const data = edge.data();
    const real = edge.intents.map(({ kind, effect, timer }, at) => [
      kind,
      description.effects[effect]?.name ?? timer?.name,
      data[at],
    ]);
    expect(keyOf([step.stepKind, step.rejectReason, step.state, shown])).toBe(
      keyOf([edge.outcome, edge.reason, reference.stateToJson(edge.post), real]),
    );
    node = edge.to;
    return edge;
  });
}

function expectSafetyWitness({ graph, soliciting }, rule, witness) {
  const [edges, title] = [replay(graph, witness), titleOf(rule)];
  expect(edges.length, `${title}: steps in the shortest witness`).toBe(rule.steps);
  const offends = rule.watches.some((each) => endsInFailure(graph, each, edges));
  expect(offends, `${title}: the witness shows it`).toBe(true);
  if (witness.steps.some(({ unsolicited }) => unsolicited)) {
    const rival = rule.watches.some((each) => shortestFailure(graph, each, soliciting, rule.steps) === rule.steps);
    expect(rival, `${title}: a solicited witness is as short as this unsolicited one`).toBe(false);
  } else {
    expect(allows(soliciting, edges), `${title}: no step is marked, so each was asked for`).toBe(true);
  }
}

function expectLivenessWitness({ graph }, rule, witness) {
  const edges = replay(graph, witness);
  const offends = rule.promises.some((promise) => isMissedBy(graph, rule.groups, promise, edges, witness.loop));
  expect(offends, `${titleOf(rule)}: the witness is a fair loop that misses the goal`).toBe(true);
}

function expectSameMachine(naive, checked, diagnostics) {
  const { graph, rules } = naive;
  expect(checked).toMatchObject({
    name: graph.description.name,
    complete: true,
    states: graph.nodes.length,
    transitions: graph.edges.filter(({ isAccepted }) => isAccepted).length,
    validated: graph.edges.length,
  });
  const broken = rules.filter(({ status }) => status === 'broken');
  const vacuous = rules.filter(({ status }) => status === 'vacuous').map((rule) => ({ ...rule, code: 'PL3902' }));
  expect(diagnostics.map(titleOf).sort()).toEqual([...broken, ...vacuous].map(titleOf).sort());
  // Nothing is known to hold while the target of some step is left unexplored.
  const unbroken = graph.edges.some(({ strays }) => strays) ? 'unknown' : 'holds';
  expect(checked.properties).toEqual(
    rules
      .filter(({ isProperty }) => isProperty)
      .map(({ subject, status }) => ({ name: subject, status: status === 'holds' ? unbroken : status })),
  );
  for (const rule of broken) {
    const { witness } = diagnostics.find((each) => titleOf(each) === titleOf(rule));
    if (!witness && UNWITNESSED.includes(rule.code)) continue;
    (rule.promises ? expectLivenessWitness : expectSafetyWitness)(naive, rule, witness);
  }
}

/** `result` is that of `checkSource` with `maxStates`. Returns false if that limit left nothing to compare. */
export function expectAgreement(source, result, maxStates) {
  const codes = result.diagnostics.map(({ code }) => code);
  expect(result.verdict, result.diagnostics.map(({ message }) => message).join('\n')).not.toBe('REFUSED');
  const machines = checkNaively(source, maxStates);
  expect(codes.includes('PL3903'), 'the limit on states was hit').toBe(machines.includes(null));
  if (machines.includes(null)) return false;
  expect(result.checked).toHaveLength(machines.length);
  const searched = result.diagnostics.filter(({ code }) => !STATIC_FINDINGS.includes(code));
  for (const [at, naive] of machines.entries()) {
    const checked = result.checked[at];
    expectSameMachine(
      naive,
      checked,
      searched.filter(({ machine }) => machine === checked.name),
    );
  }
  const hasFindings = codes.some((code) => !INCONCLUSIVE.includes(code));
  expect(result.verdict).toBe(hasFindings ? 'FINDINGS' : codes.length > 0 ? 'INCONCLUSIVE' : 'CLEAN');
  return true;
}
