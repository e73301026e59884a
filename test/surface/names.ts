// The parts of the surface that are names, each asked of the code that serves it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '@poly-lang/api/commands';
import { CODES, ERROR_STATUSES, EXIT_CODES, EXIT_FAILURE, EXIT_USAGE } from '@poly-lang/core';
import { parseSettings } from '@poly-lang/project/settings';
import { CAUSES } from '../../packages/poly-audit/src/codes.ts';
import { createMetrics } from '../../packages/poly-serve/src/metrics.ts';
import { filesUnder } from '../../tools/files.ts';
import { run } from '../../tools/programs.ts';
import { poly } from '../cli.ts';

const COUNTS = [0, 1, 2, 3];

const EXPORTS = `
import { createRequire } from 'node:module';
const require = createRequire(process.cwd() + '/');
const { name, exports, bin } = require('./package.json');
for (const command of Object.keys(bin)) console.log('bin', command);
for (const [path, target] of Object.entries(exports)) {
  const entry = name + path.slice(1);
  console.log(entry);
  if (typeof target === 'string') continue;
  // A newer Node gives \`require\` the ES module, so the CommonJS file is named outright.
  for (const [how, module] of [['import', await import(entry)], ['require', require(target.require)]])
    for (const [key, value] of Object.entries(module)) {
      const isError = value?.prototype instanceof Error;
      console.log(entry, how, key + ':', isError ? 'error named ' + new value().name : typeof value);
      for (const [base, parent] of Object.entries(module))
        if (isError && parent?.prototype && value.prototype instanceof parent) console.log(entry, how, key, 'extends', base);
    }
}`;

export const exportedValues = () => run(process.execPath, ['--input-type=module', '-e', EXPORTS]).trim().split('\n');

/** A line for each number of operands, so that taking more of them adds a line and taking fewer loses one. */
const declaredLines = () =>
  COMMANDS.flatMap(({ name, operands: { min, max }, options }) => [
    ...COUNTS.filter((count) => min <= count && count <= max).map((count) => `poly ${name} with ${count} operands`),
    ...(max === Number.POSITIVE_INFINITY ? [`poly ${name} with any more operands`] : []),
    ...options.map((option) => `poly ${name} --${option.name}${option.value ? ' VALUE' : ''}`),
    ...options.filter(({ repeatable }) => repeatable).map((option) => `poly ${name} --${option.name} VALUE, repeated`),
  ]);

/** What all commands share is in no table, so the built `poly` is asked. */
export function commandLines() {
  const works = ['--help', '-h', 'help', '--version', 'version', 'explain --help', 'explain --json'].filter(
    (words) => poly(words.split(' ')).status === 0,
  );
  const failure = Object.keys(JSON.parse(poly(['no-such-command', '--json']).stdout));
  return [
    ...declaredLines(),
    ...works.map((words) => `poly ${words}`),
    ...failure.map((key) => `a failure --json.${key}`),
  ];
}

export const codeLines = () => [
  ...Object.entries({ ...EXIT_CODES, failure: EXIT_FAILURE, usage: EXIT_USAGE }).map(
    ([why, code]) => `exit ${why} ${code}`,
  ),
  ...Object.entries(CODES).flatMap(([verdict, codes]) => codes.map((code) => `diagnostic ${code} ${verdict}`)),
  ...Object.entries(CAUSES).map(([code, { verdict }]) => `audit ${code} ${verdict}`),
  ...Object.entries(ERROR_STATUSES).map(([code, status]) => `http ${code} ${status}`),
];

/** Poly's own names in what is built, and any that its source reads outright. */
export function variableLines() {
  const namesIn = (folder, file, pattern) =>
    filesUnder(folder)
      .filter((path) => file.test(path))
      // The bundler continues a long string on the next line.
      .map((path) => readFileSync(join(folder, path), 'utf8').replaceAll('\\\n', ''))
      .flatMap((text) => text.match(pattern) ?? []);
  const own = namesIn('dist', /\.c?js$/, /\b(POLY|XDG)_[A-Z_]+\b/g);
  // The name of a passphrase's file is put together at run time.
  const [suffix] = namesIn('packages/poly-api/src/admission', /passphrase/, /(?<=\$\{\w+\})_[A-Z]+/g);
  return [
    ...own,
    ...own.filter((name) => name.endsWith('PASSPHRASE')).map((name) => name + suffix),
    ...namesIn('packages', /^[^/]+\/src\/.*\.ts$/, /(?<=\benv\.)[A-Z][A-Z_]+\b/g),
    ...namesIn('packages/poly-py/src', /\.py$/, /(?<=")POLY_[A-Z_]+(?=")/g),
  ];
}

export function metricLines() {
  const metrics = createMetrics();
  for (const type of ['step', 'answer', 'denied', 'completed']) metrics.countEvent({ type, origin: {} });
  metrics.countNotice({});
  metrics.countRequest('GET', '/', 200, 1);
  metrics.countTurnedAway('busy');
  const text = metrics.render('digest', { holds: [{}] }, 0);
  return [
    ...[...text.matchAll(/^# TYPE (\S+) (\w+)$/gm)].map(([, name, type]) => `${name} ${type}`),
    ...[...text.matchAll(/^(\w+)\{(.*)\}/gm)].flatMap(([, name, labels]) =>
      labels.match(/\w+(?==")/g).map((label) => `${name} label ${label}`),
    ),
  ];
}

/** What poly.json says that it takes at `path`, when it meets a key there that it does not know. */
function keysAt(path) {
  const probe = path.reduceRight((inner, key) => ({ [key === '*' ? 'any' : key]: inner }), { '#########': 1 });
  const text = JSON.stringify({ format: 1, project: 'p', ...probe });
  try {
    parseSettings(Buffer.from(text));
  } catch ({ message }) {
    const [, where, keys] = /^poly\.json: (.*)\["#+"\] is not a setting; use one of: (.*)\.$/.exec(message) ?? [];
    if (where === path.join('.').replaceAll('*', 'any')) return keys.split(', ');
  }
  return [];
}

export const settingLines = (path = []) =>
  keysAt(path).flatMap((key) => [
    [...path, key].join('.'),
    ...settingLines([...path, key]),
    ...settingLines([...path, key, '*']),
  ]);

export const toolLines = (server, tools) =>
  tools.flatMap(({ name, inputSchema: { properties = {}, required = [] } }) => [
    `${server}: ${name}`,
    ...Object.entries(properties).map(
      ([key, { type = 'any' }]) => `${server}: ${name}(${key}${required.includes(key) ? '' : '?'}: ${type})`,
    ),
  ]);
