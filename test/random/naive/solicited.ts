// The environment in which a completion or a timer action comes only when something has asked for it.
import { nodesOf } from '../references.ts';
import { keyOf } from './domains.ts';

export function solicitingEnvironment({ actions, effects }, decl) {
  const armed = nodesOf(decl).flatMap((node) => (node.kind === 'after' ? [node.call.callee.text] : []));
  const completing = effects.flatMap(({ completions }) => completions.map(({ action }) => action));
  const needsAsking = (action) => completing.includes(action) || armed.includes(actions[action].name);

  function asksFor(intent, { action, data }) {
    if (intent.kind === 'after') return intent.action === action && keyOf(intent.args) === keyOf(data);
    const matches = (arg, at) =>
      arg.kind === 'result' || keyOf(data[at]) === keyOf(arg.kind === 'param' ? intent.args[arg.param] : arg.value);
    return effects[intent.effect].completions.some((each) => each.action === action && each.args.every(matches));
  }

  function withIntent(pending, intent) {
    if (intent.kind === 'send') return pending;
    if (intent.kind === 'emit') return effects[intent.effect].completions.length > 0 ? [...pending, intent] : pending;
    const others = pending.filter(({ timer }) => keyOf(timer) !== keyOf(intent.timer));
    return intent.kind === 'after' ? [...others, intent] : others;
  }

  return {
    start: [],
    /** A step may answer any one of the intents that ask for it. */
    after(pending, { offer, intents }) {
      const left = needsAsking(offer.action)
        ? pending.flatMap((intent, at) => (asksFor(intent, offer) ? [pending.toSpliced(at, 1)] : []))
        : [pending];
      return left.map((each) => intents.reduce(withIntent, each).toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)));
    },
  };
}

export function allows(environment, edges) {
  const advance = (possible, edge) => {
    const next = possible.flatMap((pending) => environment.after(pending, edge));
    return [...new Map(next.map((pending) => [keyOf(pending), pending])).values()];
  };
  return edges.reduce(advance, [environment.start]).length > 0;
}
