// No command of the manual is left out: each is run, or has a placeholder and parses, or is listed in elsewhere.ts.
import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { COMMANDS } from '@poly-lang/api/commands';
import { expect, it } from 'vitest';
import { parseArguments } from '../../packages/poly-cli/src/arguments.ts';
import { poly } from '../cli.ts';
import { EXAMPLES_ELSEWHERE, NEVER_RUN, RUN_ELSEWHERE } from './elsewhere.ts';
import {
  blockCommandsOf,
  hasPlaceholder,
  inlineCommandsOf,
  looksLikeCommand,
  PAGES,
  partsOf,
  TUTORIAL,
  textOf,
} from './manual.ts';
import { blocks, isShell, readBlocks, readCommands } from './markdown.ts';

const SCENES = 'test/docs/scenes';
const { scripts } = JSON.parse(textOf('package.json'));

const typed = readdirSync(SCENES)
  .flatMap((name) => [...textOf(`${SCENES}/${name}`).matchAll(/\.type\(\s*(['`])(.*?)\1/gs)])
  .flatMap(({ 2: text }) => readCommands({ language: 'sh', line: 0, text }))
  .flatMap(({ command }) => partsOf(command.trim()));
const [inBlocks, inProse] = [PAGES.flatMap(blockCommandsOf), PAGES.flatMap(inlineCommandsOf)];
const [elsewhere, neverRun] = [RUN_ELSEWHERE.map(({ command }) => command), Object.values(NEVER_RUN).flat()];

/** These need no project, and so no scene. */
const standAlone = [...new Set(inProse)].filter(
  (command) => /^poly (docs|explain|help|version|--help)\b/.test(command) && !hasPlaceholder(command),
);

const wordsOf = (command) =>
  command
    .replace(/ [>|] .*/, '')
    .replaceAll(/\[--[\w-]+\]/g, (flag) => flag.slice(1, -1))
    .replaceAll(/ \[.*?\](…|\.\.\.)?/g, '')
    .match(/"[^"]*"|'[^']*'|\S+/g);

function faultOf(words) {
  try {
    parseArguments(words, COMMANDS);
  } catch (error) {
    return error.message;
  }
}

/** As `poly vendor`, `poly send` and `poly check --html` are: known words, which would need more to run. */
function isOnlyName(command) {
  const [program, ...words] = wordsOf(command);
  if (program !== 'poly' || !faultOf(words)) return false;
  const name = words.filter((word) => !word.startsWith('--')).join(' ');
  const named = COMMANDS.filter((each) => `${each.name} `.startsWith(`${name} `));
  const flags = words.filter((word) => word.startsWith('--'));
  const isKnown = (flag) =>
    flag === '--json' || named.some(({ options }) => options.some((option) => `--${option.name}` === flag));
  return named.length > 0 && flags.every(isKnown);
}

function faultOfInline(command) {
  const [program, ...words] = wordsOf(command);
  if (program === 'poly') return isOnlyName(command) ? undefined : faultOf(words);
  if (program === 'npm' && words[0] === 'run') return words[1] in scripts ? undefined : 'no such script';
  const file = words[0] === 'tools/run.js' ? `tools/${words[1]}.ts` : words[0];
  if (program === 'node' && file.includes('/') && !existsSync(file)) return 'no such file';
}

it.each([
  ['poly ledger show [DIR] INSTANCE', undefined],
  ['poly keys revoke --since', undefined],
  ['poly keys revoke --after', expect.stringContaining('no option')],
  ['poly ledger prove', expect.stringContaining('not a command')],
  ['poly why INTENT MORE', expect.stringContaining('Wrong number')],
  ['npm run nothing', 'no such script'],
  ['node tools/run.js nothing', 'no such file'],
])('the fault of `%s` is %o', (command, fault) => {
  expect(faultOfInline(command)).toEqual(fault);
});

it.each(PAGES)('each command in the prose of %s parses, and is run if it can be as it stands', (page) => {
  const commands = [...new Set(inlineCommandsOf(page))].filter((command) => !neverRun.includes(command));
  expect(commands.flatMap((command) => (faultOfInline(command) ? [[command, faultOfInline(command)]] : []))).toEqual(
    [],
  );
  const accounted = new Set([...inBlocks, ...typed, ...elsewhere, ...standAlone]);
  const left = commands.filter(
    (command) => !accounted.has(command) && !hasPlaceholder(command) && !isOnlyName(command),
  );
  expect(left, `have a scene in ${SCENES}/ type these`).toEqual([]);
});

it.each(standAlone)('`%s` works', (command) => {
  expect(poly(wordsOf(command).slice(1))).toMatchObject({ status: 0, stderr: '' });
});

it.each(PAGES)('no command of %s hides in a block that is not run', (page) => {
  const lines = readBlocks(textOf(page))
    .filter((block) => !isShell(block) && !block.isOutput && ['', 'text', 'console'].includes(block.language))
    .flatMap(({ text }) => text.split('\n'));
  expect(lines.filter((line) => line.startsWith('$ ') || looksLikeCommand(line))).toEqual([]);
});

it('what is listed or typed is still in the manual, and no block has a command that is never run', () => {
  const given = new Set([...inBlocks, ...inProse]);
  expect([...elsewhere, ...neverRun, ...typed].filter((command) => !given.has(command))).toEqual([]);
  expect(neverRun.filter((command) => inBlocks.includes(command))).toEqual([]);
});

it('each command that is run elsewhere is in its place', () => {
  const holds = ({ place, text }) =>
    place.endsWith('.ts') || text.includes(':nix')
      ? textOf(place).includes(text)
      : textOf(place).includes(`\n${text}\n`);
  expect(RUN_ELSEWHERE.filter((row) => !holds(row))).toEqual([]);
});

it.each(Object.entries(EXAMPLES_ELSEWHERE))('the examples of %s are those that other tests read', (page, languages) => {
  for (const [language, [count, test]] of Object.entries(languages)) {
    expect(blocks(page, language), `the ${language} blocks`).toHaveLength(count);
    expect(textOf(test)).toMatch(new RegExp(`'(${page}|${basename(page, '.md')})'`));
  }
});

it('the tutorial is walked', () => {
  expect(textOf(TUTORIAL.test)).toMatch(new RegExp(`${TUTORIAL.page}.*openPage\\(|openPage\\(.${TUTORIAL.page}`, 's'));
});
