// Every step of a configuration in every reachable state. A state is the instances' states and a sorted list of
// messages, and the graph has the form of a machine's, with the inputs as its actions.
import { inDomain, keyOf } from './domains.ts';
import { offersOf, stepOf } from './graph.ts';

const DELIVERY = -1;

function capacity(places, type) {
  const of = (shape) => {
    if (shape.kind === 'map') return shape.size * of(shape.entry);
    if (shape.kind === 'union') return Math.max(...shape.constructors.map(({ fields }) => capacity(fields, type)));
    return shape.kind === 'record' ? capacity(shape.fields, type) : Number(shape.type === type);
  };
  return places.reduce((total, { shape }) => total + of(shape), 0);
}

/** A `Ref` ranges over the instances, and other identities have stand-ins enough for all of them together. */
function inputsOf({ description, instances }) {
  const machines = instances.map((instance) => instance.description);
  const [fields, actions] = [machines.flatMap((each) => each.fields), machines.flatMap((each) => each.actions)];
  const widened = (_, shape) => {
    if (shape?.kind !== 'identity') return shape;
    const { type } = shape;
    const named = description.instances.filter(({ machine }) => `Ref<${machine}>` === type).map(({ name }) => name);
    if (type.startsWith('Ref<')) return { ...shape, instances: named };
    const carried = Math.max(1, ...actions.map(({ params, claims }) => capacity([...params, ...(claims ?? [])], type)));
    return { ...shape, standIns: Math.max(2, capacity(fields, type) + carried) };
  };
  return description.inputs.map(({ instance, action }) =>
    JSON.parse(keyOf(machines[instance].actions[action]), widened),
  );
}

/** Null past `statesMax`. `isAccepted` is true of every delivery, since each is a transition. */
export function exploreSystem(system, machines, statesMax) {
  const { instances } = system;
  const { inputs, transit } = system.description;
  const names = system.description.instances.map(({ name }) => name);
  const description = { ...system.description, actions: inputsOf(system) };
  const offers = offersOf(description);
  const actionsOf = (instance) => instances[instance].description.actions;
  const titleOf = (instance, action) =>
    `${description.instances[instance].machine}.${actionsOf(instance)[action].name}`;
  const nodes = new Map();
  const nodeFor = (states, messages) => {
    const key = keyOf([states, messages]);
    if (!nodes.has(key)) {
      const truths = system.stateProbes.map((probe) => probe(states));
      nodes.set(key, { id: nodes.size, states, messages, truths, edges: [] });
    }
    return nodes.get(key);
  };

  function posted({ target, action: name, args }) {
    if (target === null) return { code: 'PL5404' };
    const instance = names.indexOf(target);
    const action = actionsOf(instance).findIndex((each) => each.name === name);
    const fits = actionsOf(instance)[action].params.every(({ shape }, at) => inDomain(shape, args[at]));
    return fits ? { message: keyOf([instance, action, args]) } : { code: 'PL5408' };
  }

  function unlistedBy(instance, intent) {
    const { effects } = instances[instance].description;
    const caused =
      intent.kind === 'emit' ? effects[intent.effect].completions : intent.kind === 'after' ? [intent] : [];
    return caused
      .filter(({ action }) => !inputs.some((input) => input.instance === instance && input.action === action))
      .map(({ action }) => `PL3904 ${titleOf(instance, action)}`);
  }

  function edgeFor(from, instance, given, offer, message) {
    const taken = stepOf(instances[instance], machines, from.states[instance], given);
    const states = from.states.with(instance, taken.post);
    const posts = taken.strays ? [] : taken.intents.filter(({ kind }) => kind === 'send').map(posted);
    const sent = posts.flatMap((each) => each.message ?? []);
    const kept = message === null ? from.messages : from.messages.toSpliced(from.messages.indexOf(message), 1);
    const messages = [...kept, ...sent].sort();
    const isAccepted = taken.isAccepted || message !== null;
    const strays = taken.strays || messages.length > transit;
    const handler = titleOf(instance, given.action);
    const findings = strays
      ? [
          taken.leavesType && `PL3102 ${handler}`,
          taken.leavesDomain && `PL3901 ${handler}`,
          !taken.strays && `PL5301 ${description.name.split('.').at(-1)}`,
        ].filter(Boolean)
      : [
          ...posts.flatMap(({ code }) => (code ? `${code} ${handler}` : [])),
          ...taken.intents.flatMap((intent) => unlistedBy(instance, intent)),
        ];
    const asksUnlisted = findings.some((title) => title.startsWith('PL3904'));
    const to = isAccepted && !strays ? nodeFor(states, messages) : null;
    return Object.assign(taken, {
      from,
      to,
      instance,
      given,
      offer,
      message,
      sent,
      states,
      isAccepted,
      strays,
      findings,
      asksUnlisted,
    });
  }

  const input = (node, offer) => {
    const { instance, action } = inputs[offer.action];
    return edgeFor(node, instance, { ...offer, action }, offer, null);
  };
  const delivery = (node, message) => {
    const [instance, action, data] = JSON.parse(message);
    return edgeFor(node, instance, { action, data, claims: null }, { action: DELIVERY }, message);
  };

  nodeFor(system.initial, []);
  for (const node of nodes.values()) {
    if (nodes.size > statesMax) return null;
    node.edges = [
      ...offers.map((offer) => input(node, offer)),
      ...[...new Set(node.messages)].map((message) => delivery(node, message)),
    ];
    node.moves = node.edges.filter(({ to }) => to);
  }
  const all = [...nodes.values()];
  return { system, description, nodes: all, edges: all.flatMap((node) => node.edges) };
}
