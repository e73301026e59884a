import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readScenario, runScenario } from '../packages/poly-wave/src/scenario/index.ts';
import { folderWith, poly } from './cli.ts';

const SCENARIOS = 'packages/poly-wave/scenarios';
const [, EXAMPLE] = /```json\n(.*?)```/s.exec(readFileSync('docs/wave.md', 'utf8'));
const changed = (changes) => ({ ...JSON.parse(EXAMPLE), ...changes });
const withStep = (step) => changed({ sequence: [step] });
const withNode = (node) => changed({ topology: { src: [], join: node } });

it('every scenario of the contract passes, and expects something', () => {
  const { status, stdout } = poly(['contract', SCENARIOS, '--json']);
  const { scenarios } = JSON.parse(stdout);
  expect(scenarios.filter((each) => each.status !== 'passed' || each.expectations === 0)).toEqual([]);
  expect([status, scenarios.length]).toEqual([0, readdirSync(SCENARIOS).length]);
  expect(scenarios.length).toBeGreaterThanOrEqual(40);
});

it("the manual's example, as Windows saves it, gives its whole sequence of messages", () => {
  const folder = folderWith({ 'A.JSON': `\ufeff${EXAMPLE.replaceAll('\n', '\r\n')}`, 'notes.txt': '' });
  const [{ messages }] = JSON.parse(poly(['contract', folder, '--json']).stdout).scenarios;
  expect(messages).toEqual([
    ...['src', 'left', 'right', 'join'].map((node) => `[1,"${node}","DIRTY"]`),
    ...['src', 'left', 'right'].map((node) => `[1,"${node}","DATA",3]`),
    '[1,"join","DATA",6]',
  ]);
});

it('an unmet expectation says what was expected and what was seen', () => {
  const folder = folderWith({ 'a.json': EXAMPLE.replace('6', '"\\u009b7"'), 'b.json': EXAMPLE });
  expect(poly(['contract', folder])).toMatchObject({
    status: 1,
    stdout: `failed a.json (join-runs-once), step 2: "value" of join
  expected "\\u009b7"
  seen     6
2 scenarios, 4 expectations: 1 passed, 1 failed\n`,
  });
});

it.each([
  ['value', null, undefined],
  ['hasValue', true, false],
  ['status', 'active', 'sentinel'],
  ['via', 'one-fn-call', 'no-fn-call'],
  ['messages', ['DIRTY'], []],
])('an expectation of %s can fail', (key, expected, seen) => {
  const { failures } = runScenario(readScenario(withStep({ batch: [{ expect: 'join', [key]: expected }] })));
  expect(failures).toEqual([{ step: '1.1', subject: 'join', key, expected, seen }]);
});

it('a bad file is refused, and the others still run', () => {
  const { status, stdout } = poly(['contract', folderWith({ 'a.json': '{', 'b.json': '[]', 'c.json': EXAMPLE })]);
  expect(status).toBe(2);
  expect(stdout).toMatch(
    /^refused a.json: it is not JSON.*\nrefused b.json: the file must be.*\n.*1 passed, 2 refused/,
  );
});

it.each([
  ['.', 'has no .json file'],
  ['missing', 'is not a folder'],
])('the folder %s is no pass', (path, cause) => {
  const result = poly(['contract', path], { cwd: folderWith({}) });
  expect(result).toMatchObject({ status: 64, stderr: expect.stringContaining(cause) });
});

it.each([
  ['unknown key "steps"', changed({ steps: [] })],
  ['at least one step', changed({ sequence: [] })],
  ['has a cycle', changed({ topology: { a: ['b'], b: ['a'] } })],
  ['has a cycle', withNode(['join'])],
  ['"toString", which is not in "topology"', withNode(['toString'])],
  ['"fn" must be one of "sum"', withNode({ deps: ['src'], fn: 'constructor' })],
  ['A source has no function', withNode({ fn: 'sum' })],
  ['"concurrency" must be a whole number', withNode({ merge: 'src', among: [], concurrency: 0 })],
  ['step 1 needs a "value"', withStep({ emit: 'src' })],
  ['not a source', withStep({ emit: 'join', value: 1 })],
  ['step 1.1 has the unknown key "vaule"', withStep({ batch: [{ expect: 'join', vaule: 1 }] })],
  ['expects nothing', withStep({ expect: 'join' })],
  ['a bare message must be', withStep({ expect: 'join', messages: ['DATA'] })],
  ['"src" is taken', withStep({ subscribe: 'join', as: 'src' })],
  ['too large for a double', withStep({ emit: 'src', value: JSON.parse('1e999') })],
  ['nests more than 100', withStep({ emit: 'src', value: JSON.parse('['.repeat(200) + ']'.repeat(200)) })],
])('a scenario is refused with: %s', (cause, json) => {
  expect(() => readScenario(json)).toThrow(cause);
});

it('a scenario may be a chain 100,000 deep', () => {
  const topology = Object.fromEntries(Array.from({ length: 1e5 }, (_, at) => [`n${at}`, [`n${at + 1}`]]));
  const sequence = [
    { emit: 'n100000', value: 7 },
    { expect: 'n0', value: 7 },
  ];
  const { failures, expectations } = runScenario(
    readScenario(changed({ topology: { ...topology, n100000: [] }, sequence })),
  );
  expect([failures, expectations]).toEqual([[], 1]);
});
