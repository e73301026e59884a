import { COMMANDS, TASKS } from '@poly-lang/api/commands';
import { expect, it } from 'vitest';
import { parseArguments } from '../packages/poly-cli/src/arguments.ts';

it('the help lists every command once, under a task', () => {
  expect(TASKS.flatMap(({ commands }) => commands).sort()).toEqual(COMMANDS.map(({ name }) => name).sort());
  expect(parseArguments(['--help'], COMMANDS).text).toMatch(/^Check it:\n {2}check +Explore.*\n {2}grade /m);
});

it.each([
  ['chekc', '`check`'],
  ['Check', '`check`'],
  ['expl', '`explain`'],
  ['gra', '`grade` or `graph` or `grant`'],
  ['format', '`fmt`'],
  ['audit', '`pins audit`'],
  ['audti', '`pins audit`'],
  ['add', '`keys add` or `vendor add`'],
  ['pins verfy', '`pins verify`'],
  ['pin audit', '`pins audit`'],
  ['vendro', '`vendor`'],
  ['key --help', '`keys`'],
  ['serve', '`run`'],
  ['a.poly', '`check a.poly`'],
])('poly %s suggests %s', (typed, suggestion) => {
  expect(() => parseArguments(typed.split(' '), COMMANDS)).toThrow(`did you mean ${suggestion}?`);
});

it('a word that is like no command gets the list', () => {
  expect(() => parseArguments(['zzz'], COMMANDS)).toThrow(/use one of: check, /);
});
