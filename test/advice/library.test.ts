import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadForTest } from '@poly-lang/poly/testing';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../cli.ts';
import { expensesFiles, judgeAllReal, LAX, RULES, ruleOf, rulesFile, tieOptions } from './expenses.ts';

async function openExpenses(files = {}) {
  const dir = folderWith(expensesFiles(LAX, files));
  const rt = await loadForTest(dir);
  onTestFinished(() => rt.close());
  for (const kind of ['note', 'book', 'pay']) rt.script(kind, 'ok');
  /** Each step is `Action`, `Action:person` or `Action:person:cents`. */
  async function play(steps, id) {
    id ??= (await rt.create('expenses.Claim')).id;
    for (const [action, person, cents] of steps.split(' ').map((step) => step.split(':')))
      await rt.dispatch(id, action, cents ? { cents: Number(cents) } : {}, person && { claims: { id: person } });
    await rt.settle();
    const events = (await rt.ledger(id)).filter(({ type }) => type === 'advice');
    const kindsWith = (finding) =>
      events.at(-1).advice.flatMap((each) => (each.finding === finding ? each.rule.slice(0, -13) : []));
    return { id, events, kindsWith };
  }
  return { dir, rt, play };
}

it('tells which rule of the seven kinds an instance breaks, at issue and at the gate', async () => {
  const { rt, play } = await openExpenses();
  await judgeAllReal(rt);
  const good = await play('Ask:ann:100 Amend Approve:ben Pay Close');
  expect(good.kindsWith('kept').sort()).toEqual(Object.keys(RULES).sort());
  expect(good.events.map(({ stage }) => stage)).toEqual(['issue', 'issue', 'issue', 'gate', 'gate', 'gate']);
  expect(good.events[1].advice[0]).toMatchObject({
    finding: 'pending',
    text: '"Manager OK" followed by pay',
    support: 200,
  });
  const cases = {
    before: ['Pay', 'Pay came at step 1 with no Approve before it'],
    'followed-by': ['Approve:ben Close', 'it ended with no Pay after the Approve of step 1'],
    'at-most-once': ['Approve:ben Pay Pay', 'Pay came again at step 3'],
    'never-both': ['Refuse Approve:ben Pay', 'both have come: Refuse at step 1, and Pay at step 3'],
    'never-after': ['Approve:ben Amend Pay', 'Amend came at step 2, after Approve'],
    bounds: ['Ask:ann:99', 'Ask had 99 for data.cents at step 1'],
    'different-people': ['Ask:ann:100 Approve:ann', 'Approve at step 2 was by whoever did the Ask before it'],
  };
  for (const [kind, [steps, message]] of Object.entries(cases)) {
    const { events, kindsWith } = await play(steps);
    expect([kindsWith('broken'), events.at(-1).advice[0].message]).toEqual([[kind], message]);
  }
  expect(await rt.get(good.id)).not.toHaveProperty('trail');
});

it('reads the steps from before a judgement, and heeds only the latest judgement', async () => {
  const { rt, play } = await openExpenses();
  const { id, events } = await play('Pay');
  expect(events).toEqual([]);
  const rule = RULES['at-most-once'].id;
  await rt.adjudicate(rule, 'real');
  await rt.restart();
  expect((await play('Pay', id)).kindsWith('broken')).toEqual(['at-most-once']);
  const record = await rt.adjudicate(rule, 'not-real', { note: 'instalments' });
  expect((await play('Pay', id)).events).toHaveLength(2);
  expect(await rt.adjudications()).toMatchObject([{ rule, real: false, record, note: 'instalments', flaw: null }]);
  await rt.adjudicate(rule, 'real');
  expect((await play('Pay', id)).events.at(-1).advice).toMatchObject([{ message: 'Pay came again at step 4' }]);
});

it("warns where an effect's own success would break a rule", async () => {
  const rule = ruleOf({ kind: 'at-most-once', a: 'rated' });
  const { rt } = await openExpenses({ 'rules.json': rulesFile([rule]) });
  rt.script('decision.rate', { ok: { answer: 'Low', conf: 1, margin: 1 } });
  await rt.adjudicate(rule.text, 'real');
  const { id } = await rt.create('expenses.Triage');
  for (const size of [1, 2]) await rt.dispatch(id, 'Look', { size }).then(rt.settle);
  const said = (await rt.ledger(id)).flatMap(({ advice = [] }) => advice.map(({ finding }) => finding));
  expect(said).toEqual(['at-risk', 'at-risk']);
});

it('refuses a rule that it cannot tie, and says how to', async () => {
  const { rt } = await openExpenses();
  const approve = { actions: { 'Manager OK': 'Approve' } };
  const machine = 'Claim';
  const refusals = [
    ['before', {}, 'No machine has actions named as'],
    [
      'before',
      { machine },
      `"Manager OK" is no action of expenses.Claim. Say which it is, with \`--action 'Manager OK=ACTION'\``,
    ],
    ['before', { machine, actions: { 'Manager OK': 'Aprove' } }, 'did you mean `Approve`'],
    ['before', { actions: { Boss: 'Approve' } }, 'The rule has no activity `Boss`'],
    ['before', { actions: { 'Manager OK': 'Pay' } }, 'would be the one action Pay'],
    ['before', { ...approve, machine: 'Clam' }, 'There is no machine `Clam`'],
    ['before', { ...approve, value: 'cents' }, 'Only a `bounds` rule'],
    ['bounds', {}, 'Amount is no number of Ask. Say which it is, with `--value`, from: data.cents'],
    ['bounds', { value: 'id' }, 'Ask has no number `id`'],
    ['different-people', { actions: { 'Manager OK': 'Pay' } }, 'Say who does each action'],
    ['different-people', { ...approve, people: 'cents' }, 'Ask has no person `cents`'],
    ['never-', {}, '2 rules start with never-'],
    ['nothing', {}, 'There is no rule "nothing"'],
  ];
  for (const [rule, options, message] of refusals)
    await expect(rt.adjudicate(rule, 'real', options)).rejects.toThrow(message);
  await expect(rt.adjudicate('bounds', true)).rejects.toThrow("'real' or 'not-real'");
  expect(await rt.adjudications()).toEqual([]);
});

it('refuses a rules.json in which a rule does not say what it states', async () => {
  const { dir, rt } = await openExpenses();
  const { bounds } = RULES;
  for (const [text, message] of [
    [rulesFile([{ ...bounds, max: 9e9 }]), 'entry 1 of `rules` was edited'],
    [rulesFile([{ ...bounds, text: 'all is well' }]), 'was edited'],
    [rulesFile([{ ...bounds, support: -1 }]), 'lacks a part'],
    [rulesFile([null]), 'is not an object'],
    [rulesFile().replace('"version":1', '"version":2'), '`version`'],
    ['[]', '`format`'],
    ['', 'Mine the log again'],
  ]) {
    writeFileSync(join(dir, 'rules.json'), text);
    await expect(rt.adjudicate('bounds', 'real', tieOptions(bounds))).rejects.toThrow(message);
  }
});

it("signs a verdict on a decision's answer, shows it, and counts the latest", async () => {
  const { rt, play } = await openExpenses();
  const answer = (risk) => ({ ok: { answer: risk, conf: 1, margin: 1 } });
  rt.script('decision.rate', answer('Low'), answer('High'), answer('Low'), answer('Low'), 'refused');
  const { id } = await rt.create('expenses.Triage');
  for (const size of [1, 2, 3, 4, 5]) await rt.dispatch(id, 'Look', { size }).then(rt.settle);
  const intents = rt.requests().map(({ intent }) => intent);
  for (const intent of intents.slice(0, 4)) await rt.verdict(intent, 'right');
  await rt.verdict(intents[1], 'wrong', { note: 'a small one' });
  const { decisions, verdicts } = await rt.verdicts();
  expect(decisions).toEqual([{ kind: 'decision.rate', right: 3, wrong: 1, share: 0.75 }]);
  expect(verdicts.filter(({ right }) => !right)).toMatchObject([{ intent: intents[1], data: { risk: 'High' } }]);
  expect((await rt.why(intents[1])).history.at(-1).text).toMatch(/judged the answer wrong, noting "a small one"$/);

  await expect(rt.verdict(intents[4], 'wrong')).rejects.toThrow('has no answer to judge: it is failed');
  await play('Pay');
  await expect(rt.verdict(rt.requests().at(-1).intent, 'right')).rejects.toThrow('only a decision has an answer');
});

it('takes a dropped rule by its own id, and a listed one by a start that they share', async () => {
  const dropped = ruleOf({ kind: 'at-most-once', a: 'amend' });
  const { rt } = await openExpenses({
    'rules.json': JSON.stringify({ ...JSON.parse(rulesFile()), dropped: [dropped] }),
  });
  await rt.adjudicate('at-most-once', 'real');
  await rt.adjudicate(dropped.id, 'real');
  expect((await rt.adjudications()).map(({ tiedAs }) => tiedAs).sort()).toEqual([
    'Amend at most once',
    'Pay at most once',
  ]);
});
