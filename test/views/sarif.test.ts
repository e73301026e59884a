import { join } from 'node:path';
import SCHEMA from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json' with { type: 'json' };
import { ENTRIES } from '@poly-lang/report/explain';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, it } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { COUNTER, DOOR, MARKED, TWO_FILES } from './programs.ts';
import { command, exampleOf, on } from './run.ts';

// The schema is of draft 4, and but for these two keys means the same in draft 7.
const { id: _id, $schema: _draft, ...schema } = SCHEMA;
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

function runOf(text) {
  const log = JSON.parse(text);
  expect(validate(log) || validate.errors).toBe(true);
  return log.runs[0];
}

const sarifOf = async (program, ...options) => runOf((await on(program, 'check', '--sarif', ...options)).text);

const flowOf = ({ codeFlows }) =>
  codeFlows[0].threadFlows[0].locations.map(({ location: { physicalLocation, message } }) => [
    `${physicalLocation.artifactLocation.uri}:${physicalLocation.region.startLine}`,
    message.text,
  ]);

it('the schema refuses a log that is wrong', () => {
  expect(
    validate({ version: '2.1.0', runs: [{ tool: { driver: { name: 'poly' } }, results: [{ level: 'bad' }] }] }),
  ).toBe(false);
});

it("every code's example gives a valid log, with its rule", async () => {
  for (const { code, verdict, title, example } of ENTRIES.filter((entry) => entry.example && entry.verdict)) {
    const { failing, governs, options } = example;
    const files = governs ? { 'p.poly': governs, 'p.policy.poly': failing } : { 'p.poly': failing };
    const { tool, results, properties } = runOf(
      (await command(['check', '--sarif', ...options], folderWith(files))).text,
    );
    expect([properties.verdict, results[0].level]).toEqual([verdict, verdict === 'INCONCLUSIVE' ? 'warning' : 'error']);
    expect(tool.driver.rules[results[0].ruleIndex]).toMatchObject({ id: code, shortDescription: { text: title } });
  }
});

it('a witness is a code flow through the handlers, with its loop', async () => {
  const [result] = (await sarifOf(DOOR)).results;
  expect(result.locations[0].physicalLocation.region).toMatchObject({ startLine: 26, startColumn: 3 });
  expect(flowOf(result)).toEqual([
    ['p.poly:11', 'Push(force: 1): phase: Shut → Open (in the loop)'],
    ['p.poly:19', 'Pull(): phase: Open → Shut (in the loop)'],
  ]);
  expect(result.codeFlows[0].message.text).toBe('Start { phase: Shut, jammed: false }. Then back to step 1, for ever.');
});

it("a configuration's steps point into the file of each machine", async () => {
  const { text } = await command(['check', 'hall.poly', '--sarif'], folderWith(TWO_FILES));
  expect(flowOf(runOf(text).results[0])).toEqual([
    ['lamp.poly:6', 'lamps[0].Press(): lit: false → true'],
    ['lamp.poly:6', 'lamps[1].Press(): lit: false → true'],
  ]);
});

it('a witness of no steps is its first state, and a long one keeps its end', async () => {
  expect(flowOf((await sarifOf('module m machine M { state { a: bool = true } }')).results[0])).toEqual([
    ['p.poly:1', 'Start { a: true }'],
  ]);
  const flow = flowOf((await sarifOf(COUNTER)).results[0]);
  expect([flow.length, flow.at(-1)[1]]).toEqual([900, 'Up(): n: 2999 → 3000']);
});

it("a program's text makes no link and no placeholder", async () => {
  expect(flowOf((await sarifOf(MARKED)).results[0])[0][1]).toContain(String.raw`\[a\](b) {{0}}`);
});

it('a sample that finds nothing does not read as a proof', async () => {
  const { results, invocations, properties } = await sarifOf(exampleOf('PL3001').fixed, '--sample', '2');
  expect([results, properties.verdict]).toEqual([[], 'UNDERPOWERED']);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('only sampled');
});

it("the command prints only the log, with relative URIs, and exits with the verdict's code", () => {
  const cwd = folderWith({ 'my models/a#é.poly': DOOR });
  const { status, stdout, stderr } = poly(['check', join(cwd, 'my models'), '--sarif', '--html', 'out.html'], {
    cwd,
    env: { FORCE_COLOR: '1' },
  });
  expect([status, stderr]).toEqual([1, '']);
  expect(runOf(stdout).results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    'my%20models/a%23%C3%A9.poly',
  );
});

it("the audit's log is valid too", async () => {
  const { text } = await command(['pins', 'audit', '--sarif'], folderWith({ Dockerfile: 'FROM node:20' }));
  expect(runOf(text).results).not.toEqual([]);
});
