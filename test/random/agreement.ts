// What it means for the result of a check to agree with the naive checker.
import { expect } from 'vitest';
import { checkNaively } from './naive/check.ts';
import { isMissedBy } from './naive/liveness.ts';
import { allows } from './naive/solicited.ts';
import { endsInFailure, shortestFailure } from './naive/watches.ts';
import { replay } from './replay.ts';

/** These come from the text alone, and no search has a say in them. */
const STATIC_FINDINGS = ['PL1301', 'PL6301'];
/** These are about an effect's clauses, and need no witness. */
const UNWITNESSED = ['PL4004', 'PL4005'];
const INCONCLUSIVE = ['PL3901', 'PL3902', 'PL3904', 'PL5301'];

const titleOf = ({ code, subject }) => `${code} ${subject}`;

function expectSafetyWitness({ graph, soliciting }, rule, witness) {
  const [edges, title] = [replay(graph, witness), titleOf(rule)];
  expect(edges.length, `${title}: steps in the shortest witness`).toBe(rule.steps);
  const offends = rule.watches.some((each) => endsInFailure(graph, each, edges));
  expect(offends, `${title}: the witness shows it`).toBe(true);
  // In a configuration, the list of inputs says what may come unasked.
  if (!soliciting) return;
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

function expectSame(naive, checked, diagnostics) {
  const { graph, rules } = naive;
  expect(checked).toMatchObject({
    name: graph.description.name,
    complete: true,
    states: graph.nodes.length,
    transitions: graph.edges.filter(({ isAccepted }) => isAccepted).length,
    ...(graph.system ? { kind: 'configuration' } : { kind: 'machine', validated: graph.edges.length }),
  });
  const broken = rules.filter(({ status }) => status === 'broken');
  const vacuous = rules.filter(({ status }) => status === 'vacuous').map((rule) => ({ ...rule, code: 'PL3902' }));
  expect(diagnostics.map(titleOf).sort()).toEqual([...broken, ...vacuous].map(titleOf).sort());
  expect(checked.properties.map(({ name, status }) => ({ name, status }))).toEqual(
    rules.filter(({ isProperty }) => isProperty).map(({ subject, status }) => ({ name: subject, status })),
  );
  for (const rule of rules.filter(({ isFound }) => isFound)) {
    const { witness } = rule.isWanted
      ? checked.properties.find(({ name }) => name === rule.subject)
      : diagnostics.find((each) => titleOf(each) === titleOf(rule));
    if (!witness && UNWITNESSED.includes(rule.code)) continue;
    (rule.promises ? expectLivenessWitness : expectSafetyWitness)(naive, rule, witness);
  }
}

/** `result` is that of `checkSource` with `maxStates`. Returns false if that limit left nothing to compare. */
export function expectAgreement(source, result, maxStates) {
  const codes = result.diagnostics.map(({ code }) => code);
  expect(result.verdict, result.diagnostics.map(({ message }) => message).join('\n')).not.toBe('REFUSED');
  const naives = checkNaively(source, maxStates);
  expect(codes.includes('PL3903'), 'the limit on states was hit').toBe(naives.includes(null));
  if (naives.includes(null)) return false;
  expect(result.checked).toHaveLength(naives.length);
  const searched = result.diagnostics.filter(({ code }) => !STATIC_FINDINGS.includes(code));
  for (const [at, naive] of naives.entries()) {
    const checked = result.checked[at];
    expectSame(
      naive,
      checked,
      searched.filter(({ machine }) => machine === checked.name),
    );
  }
  const hasFindings = codes.some((code) => !INCONCLUSIVE.includes(code));
  expect(result.verdict).toBe(hasFindings ? 'FINDINGS' : codes.length > 0 ? 'INCONCLUSIVE' : 'CLEAN');
  return true;
}
