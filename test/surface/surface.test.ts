// The lists beside this file are all that a program may rely on. docs/promises.md says how to read one.
import { COMMANDS } from '@poly-lang/api/commands';
import { beforeAll, describe, expect, it } from 'vitest';
import { python } from '../../packages/poly-py/test/python.ts';
import { checksumsOf, readJson } from '../../tools/files.ts';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { poly, withOwnConfiguration } from '../admission/projects.ts';
import { PASSPHRASE, RELEASES, thawed } from '../formats/fixtures.ts';
import { connect } from '../mcp/client.ts';
import { declaredIn } from './library-types.ts';
import { hold, newSurface } from './lists.ts';
import {
  codeLines,
  commandLines,
  exportedValues,
  metricLines,
  settingLines,
  toolLines,
  variableLines,
} from './names.ts';
import { wireFormats } from './wire.ts';

const listOf = (name) => `test/surface/lists/${name}.txt`;

withOwnConfiguration();

it.each([
  ['exports', exportedValues],
  ['commands', commandLines],
  ['codes', codeLines],
  ['variables', variableLines],
  ['metrics', metricLines],
  ['settings', settingLines],
  ['natures', () => readJson('pins/stdlib.json').natures],
])('the %s are as listed', (name, linesOf) => hold(listOf(name), newSurface(linesOf())));

it('the types are as listed, for `import` and for `require`', () => {
  const { exports } = readJson('package.json');
  const [library, testing] = [exports['.'].types, exports['./testing'].types];
  hold(listOf('types'), declaredIn({ '': library.default, 'testing/': testing.default }));
  for (const entry of [library, testing]) expect(entry.require).toBe(entry.default.replace('/types/', '/types-cjs/'));
  expect(checksumsOf('dist/types-cjs').replace(/^.* package\.json\n/m, '')).toBe(checksumsOf('dist/types'));
});

it('the MCP tools are as listed', async () => {
  const cwd = thawed(RELEASES[0]).at('project');
  const lines = [];
  for (const [server, args] of [
    ['poly mcp', ['mcp']],
    ['poly run --mcp', ['run', '--mcp', '--key', 'helper']],
  ])
    lines.push(...toolLines(server, (await (await connect(args, { cwd })).client.listTools()).tools));
  hold(listOf('mcp'), newSurface(lines));
});

describeWith(['python3'], 'the Python package', () => {
  it('has the names that are listed', async () => {
    const { stdout, stderr } = await python(['test/surface/python_names.py']);
    expect(stderr).toBe('');
    hold(listOf('python'), newSurface(stdout.split('\n').filter(Boolean)));
  });
});

describe('the JSON', () => {
  let wire: ReturnType<typeof wireFormats>;
  beforeAll(() => {
    wire = wireFormats();
  });

  it('of each command is as listed', () => {
    const lines = [...wire.results.lines];
    const unseen = COMMANDS.filter(
      ({ name, load }) => load && !lines.some((line) => line.startsWith(`poly ${name} --json`)),
    );
    expect(
      unseen.map(({ name }) => name),
      'commands whose result was not found',
    ).toEqual([]);
    // The bill of materials is CycloneDX's own, and is held to that schema.
    const untyped = lines.filter((line) => /: (object|any)$/.test(line) && !line.startsWith('poly pins sbom'));
    expect(untyped, 'results whose type hides their keys').toEqual([]);
    hold(listOf('results'), wire.results);
  });

  it('of each route is as listed', () => hold(listOf('routes'), wire.routes));

  it('of MCP results, watch mode and the log is as listed', () => hold(listOf('streams'), wire.streams));

  // The lists come from types, so this sees that types and output agree.
  it.each([
    ['check', '../witnesses/stock.poly'],
    ['verify', '.'],
    ['keys list', ''],
    ['inbox', '--store ../sqlite/store.db'],
    ['ls', '--attention --store ../sqlite/store.db'],
    ['show', 'Desk/waiting --store ../sqlite/store.db'],
    ['ledger verify', '--store ../sqlite/store.db'],
  ])('that `poly %s` really prints has no other key', (name, more) => {
    const args = `${name} ${more} --json`.split(/ +/);
    const printed = JSON.parse(
      poly(args, { cwd: thawed(RELEASES[0]).at('project'), env: { POLY_PASSPHRASE: PASSPHRASE } }).stdout,
    );
    const prefix = `poly ${name} --json`;
    const paths = [...wire.results.lines, ...wire.results.implied]
      .filter((line) => line.startsWith(prefix))
      .map((line) => line.slice(prefix.length).replace(/\{\w+=[^}]*\}|\?/g, ''));
    const has = (start) => paths.some((path) => path.startsWith(start) && /^[.[:]/.test(path.slice(start.length)));
    function unknownIn(value, path) {
      if (paths.some((each) => each.startsWith(`${path}: Json`))) return [];
      if (!has(path)) return [path];
      if (Array.isArray(value)) return value.flatMap((each) => unknownIn(each, `${path}[]`));
      if (typeof value !== 'object' || value === null) return [];
      return Object.entries(value).flatMap(([key, each]) => unknownIn(each, `${path}.${has(`${path}.*`) ? '*' : key}`));
    }
    expect(unknownIn({ ...printed, stray: 1 }, '')).toEqual(['.stray']);
  });
});
