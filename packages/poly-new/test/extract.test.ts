import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { programIn } from '../src/extract.ts';

const PROGRAM = readFileSync('seeds/refund/refund.poly', 'utf8');
const OTHER = readFileSync('seeds/approval/approval.poly', 'utf8');
const FAULTY = PROGRAM.replace("phase' = Review", "phase' := Review");
const fence = (text, mark = '```', language = 'poly') => `${mark}${language}\n${text}${mark}`;
const indented = (text) => text.replace(/^(?=.)/gm, '   ');

const WRAPPINGS = {
  'nothing around it': (text) => text,
  'a fence': (text) => fence(text),
  'a fence with no language': (text) => fence(text, '```', ''),
  'a fence of another language': (text) => fence(text, '````', 'rust title="a"'),
  'a fence of tildes': (text) => fence(text, '~~~'),
  'a fence that is never closed': (text) => `Sure:\n\`\`\`poly\n${text}`,
  'a fence that opens in a sentence': (text) => `Here it is: ${fence(text)} Enjoy!`,
  'a fence in a list': (text) => `1. The program:\n${indented(fence(text))}\n2. Check it.`,
  'prose and a fence': (text) =>
    `The module refunds has a machine Desk {sic}.\n\n${fence(text)}\n\nThe machine is small.`,
  'prose and no fence': (text) =>
    `Here is the module you asked for:\n\n${text}\nIt's a "small" one, with {braces}.\ntype it in`,
  'other blocks around it': (text) =>
    `${fence('poly check\n', '```', 'sh')}\n${fence(text)}\n${fence('{ "a": 1 }\n', '```', 'json')}`,
  'a fragment after it': (text) => `${fence(text)}\nIt starts:\n${fence('module refunds\n// …\n')}`,
  'a first try before it': (text) => `${fence(OTHER)}\nNo, rather:\n${fence(text)}`,
  'thinking before it': (text) => `<think>\n${OTHER}${OTHER}</think>\n${text}`,
  tags: (text) => `<program>\n${text}</program>`,
  CRLF: (text) => `Hi\n${fence(text)}\n`.replaceAll('\n', '\r\n'),
};

it.each(Object.keys(WRAPPINGS))('a program is taken whole from %s, right or wrong', (name) => {
  expect(programIn(WRAPPINGS[name](PROGRAM))).toBe(PROGRAM);
  expect(programIn(WRAPPINGS[name](FAULTY))).toBe(FAULTY);
});

it.each([
  'quantity Days 0..366\n',
  'const MOST = 3\n',
  'def large(n: int): bool =\n  n > 1 &&\n  n < 9\n',
  'configuration one {\n  desk: Desk\n  bounds { transit 1 }\n}\n',
])('%j is kept at the end of a program, and the prose after it is cut', (last) => {
  expect(programIn(`${PROGRAM}${last}\nThat is all.`)).toBe(PROGRAM + last);
});

it.each([
  ['a property after its machine', `${PROGRAM}invariant stray: owed < 5\n`],
  ['a second machine with a fault', `${PROGRAM}\nmachine B {\n  state { a: }\n}\n`],
  [
    'a brace too many',
    PROGRAM.replace('  on Decline {', '  }\n  on Decline {').replace(/^ {2}(inv|path|live).*\n/gm, ''),
  ],
  ['a brace too few', PROGRAM.replace(/\}\n$/, '  action Last()\n')],
  ['no module line', 'machine A {\n  state { a: bool = true }\n}\n'],
])('%s is kept for the checker to see', (_, text) => {
  expect(programIn(`Here:\n${fence(text)}\nDone.`)).toBe(text);
});

it('a fence inside a comment or a string does not end the program', () => {
  const text = PROGRAM.replace('"desk-busy"', '"```"').replace('// Who is', '// ```poly who is');
  expect(programIn(fence(text))).toBe(text);
  expect(programIn(text)).toBe(text);
});

it('a program on one line is taken from a sentence', () => {
  const text = 'module a machine M { state { on: bool = true } }';
  expect(programIn(`It is ${text} and no more.`)).toBe(`${text}\n`);
});

it.each(['', 'I cannot help with that.', 'Which module do you mean? A machine needs states.', '```\n```'])(
  'there is no program in %j',
  (reply) => expect(programIn(reply)).toBeUndefined(),
);

it('prose around a fence never changes the program', () => {
  const word = fc.constantFrom('module', 'machine', 'x', '{', '}', '"', '//', '/*', '\n', 'type', ':', '`');
  const prose = fc.array(word, { maxLength: 30 }).map((words) => words.join(' '));
  const holds = (before, after) => programIn(`${before}\n${fence(PROGRAM)}\n${after}`) === PROGRAM;
  fc.assert(fc.property(prose, prose, holds), { seed: 4, numRuns: process.env.POLY_SOAK ? 5000 : 300 });
});
