import { expect, it } from 'vitest';
import { COUNTER, DOOR, MARKED } from './programs.ts';
import { exampleOf, on } from './run.ts';

const TICKETS = exampleOf('PL5401').fixed;

it('draws the reachable values of the first field as Mermaid', async () => {
  expect(await on(DOOR, 'graph')).toMatchObject({
    exitCode: 0,
    text: `stateDiagram-v2
  %% home.Door by phase
  [*] --> Shut
  Shut --> Open: Push
  Shut --> Gone: Remove
  Open --> Shut: Pull
  Gone --> [*]`,
  });
});

it('draws the same as DOT', async () => {
  expect((await on(DOOR, 'graph', '--format', 'DOT')).text).toBe(`digraph poly {
  labelloc=t;
  node [shape=box, style=rounded];
  label="home.Door by phase";
  start [shape=point, width=0.15, label=""];
  s0 [label="Shut"];
  s1 [label="Open"];
  s2 [label="Gone", peripheries=2];
  start -> s0;
  s0 -> s1 [label="Push"];
  s0 -> s2 [label="Remove"];
  s1 -> s0 [label="Pull"];
}`);
});

it.each([
  ['bool', 'false', ['false', 'true']],
  ['-1..1', '0', ['0', '-1', '1']],
  ['Principal', 'none', ['none', 'A', 'B']],
  ['Gap', 'Shut', ['Shut', 'Ajar']],
  ['Pair', '{ a: true }', ['{ a: true }', '{ a: false }']],
  ['map<0..1, bool>', '[true, true]', ['[true, true]', '[false, false]', '[false, true]', '[true, false]']],
])('a first field of type %s', async (type, initial, labels) => {
  const program = `module m type Gap = Shut | Ajar { by: 1..9 } type Pair = { a: bool }
    service machine M { state { f: ${type} = ${initial} } action Set(to: ${type}) on Set(to) { f' = to } }`;
  const [{ nodes }] = (await on(program, 'graph')).json.diagrams;
  expect(nodes.map(({ label }) => label)).toEqual(labels);
});

it("names that are Mermaid's own words, and strings, stay labels", async () => {
  const program = `module m enum E { note, State } service machine M { state { e: E = note } action Redirection() on Redirection { e' = State } }`;
  expect((await on(program, 'graph')).text).toContain(
    'state "note" as s_0\n  state "State" as s_1\n  [*] --> s_0\n  s_0 --> s_1: Re#100;irection',
  );
  const labels = [...(await on(MARKED, 'graph')).text.matchAll(/^ {2}state "(.*)" as s_\d$/gm)].map(
    ([, label]) => label,
  );
  expect(labels.map((label) => /^(?:[\w ]|#\d+;)+$/.test(label))).toEqual([true, true]);
  expect((await on(MARKED, 'graph', '--format', 'dot')).text).toContain(String.raw`&amp;amp; \\\"q\\\" \\\\N`);
});

it('draws every machine, or the machine or configuration that is named', async () => {
  const drawn = async (...words) =>
    (await on(TICKETS, 'graph', ...words)).json.diagrams.map(({ name, instance }) => instance ?? name);
  expect(await drawn()).toEqual(['tickets.Seat', 'tickets.Buyer']);
  expect(await drawn('--machine', 'Buyer')).toEqual(['tickets.Buyer']);
  expect(await drawn('--machine', 'tickets.last-seat')).toEqual(['seat', 'buyers[*]']);
});

it('in a configuration, draws only the steps that its instances take there', async () => {
  const edges = async (name) => (await on(TICKETS, 'graph', '--machine', name)).json.diagrams.at(-1).edges;
  const common = [
    { from: 0, to: 1, actions: ['Buy'] },
    { from: 1, to: 1, actions: ['Granted'] },
  ];
  expect(await edges('last-seat')).toEqual(common);
  expect(await edges('Buyer')).toEqual([common[0], { from: 0, to: 0, actions: ['Granted'] }, common[1]]);
});

it.each([
  [COUNTER, [], 'only the first 100 values'],
  [COUNTER, ['--max-states', '20'], 'stopped at the limit of 20 states'],
  [exampleOf('PL3901').failing, [], 'steps that leave'],
])('a diagram that is not whole says so, and exits with 2: %#', async (program, options, caveat) => {
  for (const format of ['mermaid', 'dot'])
    expect(await on(program, 'graph', '--format', format, ...options)).toMatchObject({
      exitCode: 2,
      json: { complete: false },
      text: expect.stringContaining(caveat),
    });
});

it('takes --set and --max-nodes', async () => {
  const { exitCode, json } = await on(COUNTER, 'graph', '--set', 'N=149', '--max-nodes', '150');
  expect([exitCode, json.diagrams[0].nodes.length]).toEqual([0, 150]);
});

it('reports a refused program as the check does', async () => {
  const { failing } = exampleOf('PL1001');
  expect(await on(failing, 'graph')).toEqual(await on(failing, 'check'));
});

it.each([
  [DOOR, ['--format', 'png'], 'takes mermaid or dot'],
  [DOOR, ['--machine', 'Dor'], 'did you mean `Door`?'],
  [DOOR, ['--machine', 'Window'], 'use one of: home.Door (p.poly)'],
  [COUNTER, ['--set', 'M=1'], 'There is no constant `M`'],
  ['module m', [], 'nothing to draw'],
])('bad input %#', async (program, options, message) => {
  await expect(on(program, 'graph', ...options)).rejects.toThrow(message);
});
