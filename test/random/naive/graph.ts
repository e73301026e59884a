// Every offer in every reachable state, kept whole. It shares nothing with the real search but poly-ref.
import { placesToJson } from '@poly-lang/core';
import { inDomain, inType, keyOf, rowsOf } from './domains.ts';

export function offersOf({ actions }) {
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

/** One machine's step. One that `strays` has left a type or a domain. `shown` is its intents as a witness has them. */
export function stepOf(reference, machines, state, offer) {
  const { description } = reference;
  const step = reference.step(state, offer);
  const { outcome, reason } = step;
  const isAccepted = outcome === 'accepted';
  const post = reference.next(state, step);
  const intents = isAccepted ? JSON.parse(keyOf(step.intents)) : [];
  const params = intents.map((intent) => paramsOf(intent, description, machines));
  const fields = description.fields.map(({ shape }, at) => [shape, post[at]]);
  const args = intents.flatMap((intent, at) => params[at].map(({ shape }, arg) => [shape, intent.args[arg]]));
  const leavesType = isAccepted && [...fields, ...args].some((pair) => !inType(...pair));
  const leavesDomain = isAccepted && fields.some((pair) => inType(...pair) && !inDomain(...pair));
  const shown = () =>
    intents.map(({ kind, effect, timer, target, delayMs, args = [] }, at) => [
      kind,
      description.effects[effect]?.name ?? timer?.name ?? target,
      delayMs,
      placesToJson(params[at], args),
    ]);
  const strays = leavesType || leavesDomain;
  return { step, post, outcome, reason, isAccepted, leavesType, leavesDomain, strays, intents, shown };
}

/** Null past `statesMax`. An edge is an offer and its step, and has a `to` if it is accepted and does not stray. */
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
    const taken = stepOf(reference, machines, from.state, offer);
    const { step, post, isAccepted, strays, intents } = taken;
    // Only a reject property is judged on a step that strays, where another may have no value.
    const truths = reference.stepProbes.map((probe, at) =>
      strays && probeKinds[at] !== 'reject' ? undefined : probe(from.state, offer, step, post),
    );
    const to = isAccepted && !strays ? nodeFor(post) : null;
    return Object.assign(taken, { from, to, offer, truths, emits: intents.filter(({ kind }) => kind === 'emit') });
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
