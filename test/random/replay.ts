// The edges of a witness, each of which must be a step that poly-ref takes just as it is shown.
import { expect } from 'vitest';
import { keyOf } from './naive/domains.ts';

function follow({ nodes }, { steps }, isShownBy, stateAfter) {
  let node = nodes[0];
  return steps.map((step) => {
    expect(node, 'only the last step may be refused, or leave a domain').not.toBeNull();
    const edge = node.edges.find(isShownBy(step));
    expect(edge, `${step.text.offer} is inside the domains, or in transit`).toBeDefined();
    const shown = step.intents.map(({ intent, effect, key, to, delayMs, data = {} }) => [
      intent,
      effect ?? key ?? to,
      delayMs,
      data,
    ]);
    expect(keyOf([step.stepKind, step.rejectReason, step.state, shown])).toBe(
      keyOf([edge.outcome, edge.reason, stateAfter(edge), edge.shown()]),
    );
    node = edge.to;
    return edge;
  });
}

function replayMachine(graph, witness) {
  const { reference } = graph;
  expect(keyOf(witness.initial)).toBe(keyOf(reference.stateToJson(reference.initial)));
  const isShownBy = ({ action, data, claims }) => {
    const offer = keyOf(reference.offerFromJson(action, data, claims));
    return (edge) => keyOf(edge.offer) === offer;
  };
  return follow(graph, witness, isShownBy, ({ post }) => reference.stateToJson(post));
}

/** Each instance's state under its name, and a list for a group. */
function statesToJson({ description, instances }, states) {
  const members = new Map();
  for (const [at, { name }] of description.instances.entries()) {
    const [member, index] = name.split('[');
    const json = instances[at].stateToJson(states[at]);
    members.set(member, index === undefined ? json : [...(members.get(member) ?? []), json]);
  }
  return Object.fromEntries(members);
}

function replaySystem(graph, witness) {
  const { system } = graph;
  expect(keyOf(witness.initial)).toBe(keyOf(statesToJson(system, system.initial)));
  const isShownBy = (step) => {
    const instance = system.description.instances.findIndex(({ name }) => name === step.instance);
    const given = keyOf(system.instances[instance].offerFromJson(step.action, step.data, step.claims));
    const isInput = step.sentAt === undefined;
    return (edge) => edge.instance === instance && keyOf(edge.given) === given && (edge.message === null) === isInput;
  };
  const edges = follow(graph, witness, isShownBy, ({ states }) => statesToJson(system, states));
  const undelivered = edges.map(({ sent }) => [...sent]);
  for (const [at, { sentAt }] of witness.steps.entries()) {
    if (sentAt === undefined) continue;
    expect(sentAt, 'a message is sent before it is delivered').toBeLessThan(at);
    expect(undelivered[sentAt], `step ${at} delivers what step ${sentAt} sent`).toContain(edges[at].message);
    undelivered[sentAt].splice(undelivered[sentAt].indexOf(edges[at].message), 1);
  }
  return edges;
}

export const replay = (graph, witness) => (graph.system ? replaySystem : replayMachine)(graph, witness);
