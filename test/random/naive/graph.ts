// Every offer in every reachable state, kept whole. It shares nothing with the real search but poly-ref.
import { placesToJson } from '@poly-lang/core';
import { inDomain, inType, keyOf, rowsOf } from './domains.ts';

function offersOf({ actions }) {
  return actions.flatMap(({ params, claims }, action) =>
    rowsOf(params).flatMap((data) =>
      (claims ? rowsOf(claims) : [null]).map((claimed) => ({ action, data, claims: claimed })),
    ),
  );
}

/** `send` may name an action of any machine of the module. */
function paramsOf(intent, { actions, effects }, machines) {
  if (intent.kind === 'emit') return effects[intent.effect].params;
  if (intent.kind === 'after') return actions[intent.action].params;
  if (intent.kind === 'cancel') return [];
  const receivers = machines.flatMap((machine) => machine.actions).filter(({ name }) => name === intent.action);
  if (receivers.length !== 1) throw new Error(`The naive checker cannot tell whose action ${intent.action} is.`);
  return receivers[0].params;
}

/**
 * Null past `statesMax`. An edge is an offer and its step. One that `strays` has left a type or a domain, and only
 * an edge that is accepted and does not stray has a `to`.
 */
export function explore(reference, machines, statesMax) {
  const { description } = reference;
  const offers = offersOf(description);
  const probeKinds = description.properties
    .map(({ kind }) => kind)
    .filter((kind) => ['step', 'reject', 'never'].includes(kind));
  const nodes = new Map();
  const nodeFor = (state) => {
    const key = keyOf(state);
    if (!nodes.has(key)) {
      const truths = reference.stateProbes.map((probe) => probe(state));
      nodes.set(key, { id: nodes.size, state, truths, edges: [] });
    }
    return nodes.get(key);
  };

  function edgeFor(from, offer) {
    const step = reference.step(from.state, offer);
    const isAccepted = step.outcome === 'accepted';
    const post = reference.next(from.state, step);
    const intents = isAccepted ? JSON.parse(keyOf(step.intents)) : [];
    const params = intents.map((intent) => paramsOf(intent, description, machines));
    const fields = description.fields.map(({ shape }, at) => [shape, post[at]]);
    const args = intents.flatMap((intent, at) => params[at].map(({ shape }, arg) => [shape, intent.args[arg]]));
    const leavesType = isAccepted && [...fields, ...args].some((pair) => !inType(...pair));
    const leavesDomain = isAccepted && fields.some((pair) => inType(...pair) && !inDomain(...pair));
    const strays = leavesType || leavesDomain;
    // Only a reject property is judged on a step that strays, where another may have no value.
    const truths = reference.stepProbes.map((probe, at) =>
      strays && probeKinds[at] !== 'reject' ? undefined : probe(from.state, offer, step, post),
    );
    const to = isAccepted && !strays ? nodeFor(post) : null;
    const { outcome, reason } = step;
    const emits = intents.filter(({ kind }) => kind === 'emit');
    const data = () => intents.map((intent, at) => placesToJson(params[at], intent.args ?? []));
    return {
      from,
      to,
      post,
      offer,
      outcome,
      reason,
      isAccepted,
      leavesType,
      leavesDomain,
      strays,
      truths,
      intents,
      emits,
      data,
    };
  }

  nodeFor(reference.initial);
  for (const node of nodes.values()) {
    if (nodes.size > statesMax) return null;
    node.edges = offers.map((offer) => edgeFor(node, offer));
    node.moves = node.edges.filter(({ to }) => to);
    node.isTerminal = node.edges.some(({ reason }) => reason === 'terminal');
  }
  const all = [...nodes.values()];
  const edges = all.flatMap((node) => node.edges);
  return { reference, description, nodes: all, edges, moves: edges.filter(({ to }) => to) };
}
