import { EFFECTS } from './names.ts';
import { call, indented } from './statements.ts';
import { assignable, bare, CONF, constant, declarations, placesWithin, typeWithin } from './types.ts';

/** Most effects share their first parameter, so that a path property can be `per` it. */
export function effectSignatures(dice, world, knownTypes) {
  const choose = (room) => (dice.chance(60) ? dice.pick(knownTypes) : typeWithin(dice, world, room));
  const [shared] = placesWithin(dice, world, 1, 8, choose);
  return dice.some(EFFECTS, 0, 3).map((name) => {
    const others = placesWithin(dice, world, dice.between(0, 2), 50, choose).filter((p) => p.name !== shared.name);
    const answer = dice.chance(20) ? dice.pick(world.enums) : null;
    const kind = answer ? `decision.${name}` : dice.pick([name, `shop.${name}`, 'shop.any']);
    return { name, kind, answer, params: dice.chance(80) ? dice.shuffled([shared, ...others]) : others };
  });
}

function completion(dice, effect, outcome, action) {
  const hasResult = outcome === 'ok' && dice.chance(60);
  const argument = (type) => {
    const params = effect.params.filter((param) => assignable(param.type, type));
    const decided = type === CONF ? dice.pick(['conf', 'margin']) : type.text === effect.answer?.text && 'answer';
    const field = effect.answer ? decided : 'body';
    // Only the parameters are in scope here, and one may have a constructor's name.
    const spell = (owner, name) =>
      effect.params.some((p) => p.name === name) ? `${owner.text}.${name}` : bare(owner, name);
    return dice.weighted(
      [params.length > 0 && 4, () => dice.pick(params).name],
      [hasResult && Boolean(field) && 3, () => `result.${field}`],
      [1, () => constant(dice, type)(spell)],
    );
  };
  return `${outcome}${hasResult ? '(result)' : ''} -> ${call(dice, action, argument)}`;
}

function deliveryClauses(dice, { name, kind }) {
  const attempts = dice.pick([1, 2, 3, 5, 20]);
  const retry = `retry { attempts ${attempts}${dice.pick(['', ', base 1s', ', base 10m, timeout 1s', ', timeout 1m'])} }`;
  // 157500ms is the horizon of the default retry.
  const window = dice.pick(['1s', '157499ms', '157500ms', '5m', '17h', '30d']);
  const nature = dice.pick(['http.put', 'http.get', 'smtp.send']);
  return [
    kind !== name && `kind "${kind}"`,
    dice.chance(85) && `class ${dice.pick(['none', 'reversible', 'compensable', 'irreversible', 'irreversible'])}`,
    dice.chance(50) && retry,
    dice.pick([false, `idempotent header "Idempotency-Key" window ${window}`, `idempotent by nature "${nature}"`]),
  ];
}

export function effectLines(dice, effect, replies) {
  const { name, params, answer } = effect;
  const outcomes = answer ? ['ok', 'failed'] : dice.some(['ok', 'failed', 'exhausted', 'duplicate'], 0, 2);
  const keys = dice.some(params, 1, 2).map((param) => param.name);
  const clauses = [
    dice.chance(96) && `labels { ${dice.some(['exec', 'read:web', 'write:store'], 1, 2).join(', ')} }`,
    ...(answer ? ['timeout 20s', 'provider "local"'] : deliveryClauses(dice, effect)),
    keys.length > 0 && dice.chance(35) && `once per ${keys.join(', ')}`,
    ...outcomes.map((outcome) => completion(dice, effect, outcome, dice.pick(replies))),
  ];
  const signature = `${name}(${declarations(params)})`;
  return [
    answer ? `decision ${signature} -> ${answer.text} {` : `effect ${signature} {`,
    ...indented(dice.shuffled(clauses.filter(Boolean))),
    '}',
  ];
}
