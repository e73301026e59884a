// Random policies, asked about random proposals whose inputs are often absent or ill-typed.
import { format } from '@poly-lang/lang/format';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadOpener } from '../../packages/poly-api/src/commands/policy-check.ts';
import { thrown, times } from '../random/dice.ts';
import { jsonOfPlaces, spoiled } from '../random/json-values.ts';
import { TIMEOUT_MS, trials } from '../random/settings.ts';
import { bothWays, policyOf } from './programs.ts';

const PROGRAM = `module shop
enum Colour { Red, Green, Blue }
type Door = Shut | Ajar { gap: 0..3 } | Held { by: Principal, tint: Colour }
type Box = { size: -3..3, door: Door }
claims Staff { senior: bool, level: 1..4, who: Principal }
def twice(n: int): int = n + n
service machine A {
  state { box: Box = { size: 0, door: Shut }, seats: map<0..2, 0..3> = [0, 0, 0], owner: Principal = none,
          lit: map<Colour, bool> = { Red: true, Green: false, Blue: false } }
  action Go()
  effect pay(n: -7..7, tint: Colour, note: string) { kind "a.pay" labels { write:store, exec } class reversible }
  effect peek(n: 0..64, door: Door, sure: Conf, row: map<0..2, 0..3>) { labels { read:web } }
  on Go by staff: Staff { owner' = staff.who }
}
service machine B { state { open: bool = true } effect ring(tint: Colour) { labels { admin } } }`;

const DEFINITIONS = 'const TOP = 3 def either(a: bool, b: bool): bool = a || b def first(a: int, b: int): int = a';
const A = 'machine("shop.A")';
const STATES = ['P', 'Q', 'R'];

function writer({ pick, between, weighted }) {
  let binders = 0;
  const LEAVES = {
    bool: () => [
      ...[
        'true',
        'false',
        'step.claims.senior',
        'machine("shop.B").open',
        `effect.labels has "${pick(['exec', 'admin'])}"`,
      ],
      ...[`effect.kind == "${pick(['a.pay', 'peek'])}"`, 'effect.class != "none"', 'effect.machine in { "shop.B" }'],
      `effect.payload.sure ${pick(['<', '>=', '=='])} 0.5`,
    ],
    int: () => ['TOP', `${between(-3, 7)}`, 'effect.payload.n', 'step.claims.level', `${A}.box.size`],
    Colour: () => ['Colour.Red', 'Colour.Blue', 'effect.payload.tint'],
    Door: () => ['Door.Shut', 'effect.payload.door', `${A}.box.door`, `${A}.box.door`],
    Principal: () => [`${A}.owner`, 'step.claims.who'],
    string: () => ['effect.payload.note', 'effect.payload.note', '"eu"', '"\\ud800"', '"né 😀"', '""'],
    row: () => [`${A}.seats`, 'effect.payload.row'],
    Box: () => [`${A}.box`],
  };
  const FORMS = {
    bool: (e) => [
      () => `!${e('bool')}`,
      ...times(3, () => () => `${e('bool')} ${pick(['&&', '||', 'implies'])} ${e('bool')}`),
      ...times(3, () => () => `${e('int')} ${pick(['<', '<=', '>', '>=', '==', '!='])} ${e('int')}`),
      ...times(
        3,
        () =>
          (type = pick(Object.keys(LEAVES))) =>
            `${e(type)} ${pick(['==', '!='])} ${e(type)}`,
      ),
      (type = pick(['int', 'Colour', 'Door'])) => `${e(type)} in { ${times(between(1, 3), () => e(type)).join(', ')} }`,
      () => `${e('Door')} is ${pick(['Shut', 'Ajar | Held'])}`,
      () => `${e('Principal')} == none`,
      () => `unknown(${e(pick(Object.keys(LEAVES)))})`,
      () => `either(${e('bool')}, ${e('bool')})`,
      () => `${A}.lit[${e('Colour')}]`,
      (i = `i${binders++}`) => `${pick(['forall', 'exists'])} ${i} in 0..2: ${e('row')}[${i}] < ${e('int')}`,
      (i = `i${binders++}`) => `exists ${i} in Colour: ${A}.lit[${i}] && ${i} != ${e('Colour')}`,
    ],
    int: (e) => [
      () => `${e('int')} ${pick(['+', '-', '*'])} ${e('int')}`,
      () => `${e('int')} ${pick(['/', '%'])} ${pick(['2', '-3', 'step.claims.level', `max(1, ${e('int')})`])}`,
      () => `${pick(['min', 'max', 'first'])}(${e('int')}, ${e('int')})`,
      () => `-${e('int')}`,
      () => `twice(${e('int')})`,
      () => `${e('row')}[min(2, max(0, ${e('int')}))]`,
      () => `${e('Box')}.size`,
      (i = `i${binders++}`) => `count ${i} in 0..2: ${e('row')}[${i}] > 1`,
      (i = `i${binders++}`) => `sum ${i} in 0..2: ${e('row')}[${i}]`,
    ],
    Door: (e) => [() => `Ajar { gap: ${A}.seats[1] }`, () => `Held { by: ${e('Principal')}, tint: ${e('Colour')} }`],
    row: (e) => [() => `[0, ${e('int')}, 0]`, (i = `i${binders++}`) => `[for ${i} in 0..2: ${i} * ${e('int')}]`],
    Box: (e) => [() => `{ ...${e('Box')}, door: ${e('Door')} }`],
  };
  function expression(type, depth) {
    const inner = (each) => `(${expression(each, depth - 1)})`;
    return weighted(
      [2, () => pick(LEAVES[type]())],
      [depth > 0 && 1, () => `${inner('bool')} ? ${inner(type)} : ${inner(type)}`],
      [depth > 0 && type in FORMS && 10, () => pick(FORMS[type](inner))()],
    );
  }
  return () => expression('bool', between(0, 3));
}

function randomPolicy(dice) {
  const { pick, chance, some } = dice;
  const condition = writer(dice);
  const states = () => some(STATES, 1, 2).join(', ');
  const rule = (at) => `obligation r${at} "x" rule { ${chance(80) ? `when ${condition()}` : ''} require ${condition()}
    else ${pick(['deny', 'warn', 'escalate'])} ${pick(['', 'on unknown skip', 'on unknown deny', 'on unknown escalate'])} }`;
  const edge = (at) =>
    chance(60)
      ? `from ${chance(30) ? '*' : states()} when ${condition()} -> ${pick(STATES)}`
      : `deny in ${states()} when ${condition()} reason "no ${at}"`;
  const monitor = `obligation m "x" machine { states P, Q, R initial P ${times(3, edge).join(' ')} end P }`;
  return policyOf([...times(2, rule), monitor].join('\n'), DEFINITIONS);
}

function randomProposal(dice, machines) {
  const { machine, effects } = dice.pick([machines[0], ...machines]);
  const { name, fields, actions, effects: described } = machine.description;
  const at = dice.between(0, effects.length - 1);
  const json = (places) => {
    const whole = jsonOfPlaces(dice, places, 20);
    const key = dice.pick(Object.keys(whole));
    return dice.chance(15) ? { ...whole, [key]: spoiled(dice, whole[key]) } : whole;
  };
  const claims = actions[0] && dice.chance(75) ? json(actions[0].claims) : null;
  return { machine: name, ...effects[at], payload: json(described[at].params), claims, state: json(fields) };
}

it('Cedar and poly-ref give the same rulings', { timeout: TIMEOUT_MS }, async () => {
  const open = await loadOpener();
  const { machines } = bothWays(open, PROGRAM, policyOf(''));
  const seen = new Set();
  const cases = thrown((dice) => ({
    policy: randomPolicy(dice),
    questions: times(20, () => [randomProposal(dice, machines), [dice.pick(STATES)]]),
  }));
  const property = fc.property(cases, ({ policy, questions }) => {
    const { cedar, reference, problems } = bothWays(open, PROGRAM, policy);
    fc.pre(!problems);
    for (const question of questions) {
      const ruling = cedar(...question);
      expect(ruling, JSON.stringify(question)).toEqual(reference(...question));
      for (const { when, require } of ruling.rules) seen.add(`${when} ${require}`);
    }
  });
  fc.assert(property, trials(40));
  expect([...seen].sort()).toEqual(['false null', 'true false', 'true true', 'true unknown', 'unknown null']);
});

it('a random policy is formatted to a text that stays as it is', { timeout: TIMEOUT_MS }, () => {
  const property = fc.property(thrown(randomPolicy), (policy) => {
    const once = format(policy);
    expect(once.kind).toBe('formatted');
    expect(format(once.text)).toEqual(once);
  });
  fc.assert(property, trials(30));
});
