// A real rule, written out for review: it checks in a program that keeps it, and catches one that does not.
import { check } from '@poly-lang/api';
import { loadForTest } from '@poly-lang/poly/testing';
import { evaluateBuild } from '@poly-lang/run';
import { expect, it, onTestFinished } from 'vitest';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { asPolicy } from '../../packages/poly-api/src/advice/as-policy.ts';
import { asProperty } from '../../packages/poly-api/src/advice/as-property.ts';
import { sourceOf } from '../../packages/poly-api/src/advice/source.ts';
import { tieTo } from '../../packages/poly-api/src/advice/tie.ts';
import { folderWith } from '../cli.ts';
import { admitted } from '../run/shop.ts';
import { expensesFiles, LAX, RULES, ruleOf, STRICT, tieOptions } from './expenses.ts';

async function stating(program, name = 'expenses.Claim') {
  const { build } = openProject(await admitted(expensesFiles(program)), { dev: true });
  const machine = (await evaluateBuild(build)).machines.get(name);
  return (form, rule, more) =>
    form(sourceOf(machine), rule, tieTo(machine.module.description, { rule, ...tieOptions(rule), ...more }));
}

async function checked(files) {
  const { verdict, diagnostics } = await check([folderWith(files)]);
  return [verdict, ...diagnostics.map(({ message }) => message.split(' ')[0])];
}

const NAMES = {
  before: 'Approve-before-Pay',
  'followed-by': 'Approve-followed-by-Pay',
  'at-most-once': 'Pay-at-most-once',
  'never-both': 'never-both-Refuse-and-Pay',
  'never-after': 'Amend-never-after-Approve',
  bounds: 'Ask-cents-in-bounds',
  'different-people': 'Ask-and-Approve-by-different-people',
};

it('states each kind as a property', async () => {
  const [strict, lax] = [await stating(STRICT), await stating(LAX.replaceAll('\n', '\r\n'))];
  for (const [kind, name] of Object.entries(NAMES)) {
    expect(await checked({ 'a.poly': strict(asProperty, RULES[kind]).text }), kind).toEqual(['CLEAN']);
    expect(await checked({ 'a.poly': lax(asProperty, RULES[kind]).text }), kind).toEqual(['FINDINGS', name]);
  }
});

it('states `followed-by` as liveness where a machine never ends', async () => {
  const endless = (program) => program.replace('machine Claim', 'service machine Claim').replace(/terminal .*/, '');
  const [strict, lax] = [
    await stating(endless(STRICT)),
    await stating(endless(STRICT.replace('{ Paid, Refused }', '{ Paid, Refused, Approved }'))),
  ];
  const rule = RULES['followed-by'];
  expect(await checked({ 'a.poly': strict(asProperty, rule).text })).toEqual(['CLEAN']);
  expect(await checked({ 'a.poly': lax(asProperty, rule).text })).toEqual(['FINDINGS', NAMES['followed-by']]);
});

it('states a bound and different people as obligations, which stop a program that breaks them', async () => {
  const lax = await stating(LAX);
  for (const [kind, cents, approver] of [
    ['bounds', 99, 'ben'],
    ['different-people', 100, 'ann'],
  ]) {
    const { path, text } = lax(asPolicy, RULES[kind]);
    expect(await checked({ 'expenses.poly': STRICT, [path]: text })).toEqual(['CLEAN']);
    const rt = await loadForTest(folderWith(expensesFiles(LAX, { [path]: text })));
    onTestFinished(() => rt.close());
    for (const effect of ['note', 'book']) rt.script(effect, 'ok');
    async function reasonsAfter(sum, person) {
      const { id } = await rt.create('expenses.Claim');
      await rt.dispatch(id, 'Ask', { cents: sum }, { claims: { id: 'ann' } });
      await rt.dispatch(id, 'Approve', {}, { claims: { id: person } });
      await rt.settle();
      return (await rt.inbox()).map(({ reason }) => reason.split('/').at(-1));
    }
    expect([await reasonsAfter(100, 'ben'), await reasonsAfter(cents, approver)]).toEqual([[], [NAMES[kind]]]);
  }
});

it('follows a number through a field to a later effect', async () => {
  const program = LAX.replace('state { phase: Phase = New,', 'state { phase: Phase = New, owed: Cents = 0,')
    .replace('emit note(cents)', "owed' = cents")
    .replace('emit pay()', 'emit note(sum: owed)');
  const { path, text } = (await stating(program))(asPolicy, RULES.bounds);
  expect(text).toContain('require effect.payload.sum >= 100 && effect.payload.sum <= 5000');
  expect(await checked({ 'expenses.poly': program, [path]: text })).toEqual(['CLEAN']);
});

it('says where a rule cannot be stated', async () => {
  const state = await stating(LAX.replace('emit note(cents)', 'emit note(7)').replace("asker' = who.id", ''));
  for (const kind of ['before', 'followed-by', 'at-most-once', 'never-both', 'never-after'])
    expect(() => state(asPolicy, RULES[kind])).toThrow("about the order of one instance's steps");
  expect(() => state(asPolicy, RULES.bounds)).toThrow('none carries data.cents of Ask unchanged');
  expect(() => state(asPolicy, RULES['different-people'])).toThrow('no field keeps who did Ask');
  expect(() => state(asProperty, RULES['different-people'], { people: 'caller' })).toThrow('does not see who does Ask');
});

it("keeps a log's text as text", async () => {
  const activity = 'x"\n} */ invariant no: false \u2028\u001b[2J';
  const rule = ruleOf({ kind: 'bounds', a: activity, field: activity, min: 100, max: 5000 });
  const [state, more] = [await stating(STRICT), { actions: { [activity]: 'Ask' } }];
  const [property, policy] = [asProperty, asPolicy].map((form) => state(form, rule, more));
  expect(await checked({ 'expenses.poly': property.text, [policy.path]: policy.text })).toEqual(['CLEAN']);
});
