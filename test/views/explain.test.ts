import { CODES } from '@poly-lang/core';
import { ENTRIES } from '@poly-lang/report/explain';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { command, on } from './run.ts';

describe.each(ENTRIES.filter(({ example }) => example))('$code', ({ code, verdict, example }) => {
  async function check(program) {
    const { json } = await (example.governs
      ? command(['check', '--threads', '1'], folderWith({ 'a.poly': example.governs, 'a.policy.poly': program }))
      : on(program, 'check', '--threads', '1', ...example.options));
    const codes = [...json.diagnostics, ...(verdict ? [] : json.assumptions)].map((each) => each.code);
    return { verdict: json.verdict, codes: [...new Set(codes)] };
  }

  it('is all that its example gives', async () => {
    expect(await check(example.failing)).toEqual({ verdict: verdict ?? 'CLEAN', codes: [code] });
  });

  it('is gone after the fix', async () => {
    expect(await check(example.fixed)).toEqual({ verdict: 'CLEAN', codes: [] });
  });
});

it('only a bug in Poly has no example', () => {
  expect(ENTRIES.filter(({ example }) => !example).map(({ code }) => code)).toEqual(['PL2501']);
});

it('lists every code when none is named', async () => {
  const { text, json } = await command(['explain']);
  const codes = [...Object.values(CODES).flat(), 'K17', 'K18'];
  expect(text.match(/(?<=^ {2})\w+/gm)).toEqual(codes);
  expect(json.codes.map(({ code }) => code)).toEqual(codes);
});

it('prints the very programs that are tested', async () => {
  for (const { code, example } of ENTRIES.filter((entry) => entry.example)) {
    const listings = (await command(['explain', code])).text.split('\n\n').filter((part) => part.startsWith('    '));
    expect(listings.map((part) => `${part.replace(/^ {4}/gm, '')}\n`)).toEqual(
      [example.governs ?? [], example.failing, example.fixed].flat(),
    );
  }
});

it.each([
  ['pl4003', 'PL4003'],
  ['4003', 'PL4003'],
  ['PL-4003:', 'PL4003'],
  ['901', 'PL0901'],
  ['k17', 'K17'],
  ['18', 'K18'],
])('reads %s as %s', async (given, code) => {
  expect((await command(['explain', given])).json.code).toBe(code);
});

it.each([
  ['PL4006', 'did you mean `PL4005`'],
  ['PL0403', '`PL4003`'],
  ['LP4003', 'did you mean `PL4003`'],
  ['K19', 'did you mean `K18` or `K17`'],
  ['constructor', 'is not a code of `poly check`. `poly explain` lists'],
  ['', 'is not a code'],
])('refuses %j with advice', async (given, advice) => {
  await expect(command(['explain', given])).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(advice),
  });
});
