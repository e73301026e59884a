// Where a new user goes wrong, Poly names the cause and the next step.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkSource } from '@poly-lang/api';
import { COMMANDS } from '@poly-lang/api/commands';
import { expect, it, onTestFinished } from 'vitest';
import { parseArguments } from '../packages/poly-cli/src/arguments.ts';
import { folderWith, poly } from './cli.ts';
import { makeProject, until } from './serve/project.ts';

const [, ESCROW] = /^```poly file=escrow.poly\n(.*?)^```/ms.exec(readFileSync('docs/tutorial.md', 'utf8'));
const FIXED = ESCROW.replace('phase in { Held, Paying }', 'phase == Held');
const UNHEARD = FIXED.replace(/ *failed -> .*\n/, '');
const promising = (property) => FIXED.replace(/path property.*/, property);

it.each([
  [promising('path property p: count("transfer") + count("transfer") <= 1'), 'give them one `kind`'],
  [promising('step property p: emits(transfer, cents: amount)'), 'leave the amount out of `emits`'],
  [promising('step property p: post.amount == amount'), 'compare each side with one constant'],
  [FIXED.replace('labels { egress:external }', ''), 'add `labels { egress:external }`'],
])('a refusal says what to write instead (%#)', async (program, hint) => {
  expect((await checkSource(program)).diagnostics).toMatchObject([{ hint: expect.stringContaining(hint) }]);
});

it('a proof says that it rests on an effect whose failure nothing would hear of', async () => {
  const restsOn = async (program) => (await checkSource(program)).checked[0].restsOn;
  expect(await restsOn(FIXED)).toEqual([]);
  expect(await restsOn(UNHEARD.replace(/ *ok -> .*\n/, ''))).toEqual([]);
  expect(await restsOn(UNHEARD)).toEqual([
    { kind: 'arrival', subject: 'Answered', message: expect.stringMatching(/^transfer never fails/) },
  ]);
});

it('each form of property that grading suggests catches its survivor', () => {
  const graded = (program) => poly(['grade'], { cwd: folderWith({ 'escrow.poly': program }) }).stdout;
  const cases = [
    ['Fund: drop the `require` of `cents > 0`', 'step property NAME: action == Fund implies …', ['cents > 0']],
    ["Fund: drop `amount' = cents`", 'step property NAME: action == Fund implies post.amount …', ['> 0']],
    [
      'Release: swap `Held` for `Paying`',
      'reject property NAME: rejected("nothing-held") implies …',
      ['phase != Held'],
    ],
    ['Release: drop `emit', 'step property NAME: (…) == emits(…)', ['action == Release', 'transfer, to: Seller']],
  ];
  const survivors = graded(FIXED).split('\nsurvived Escrow.');
  const properties = cases.map(([title, form, parts], at) => {
    expect(survivors.find((each) => each.startsWith(title))).toContain(`\`${form}\``);
    return parts.reduce((text, part) => text.replace('…', part), form.replace('NAME', `p${at}`));
  });
  const after = graded(promising(properties.join('\n')));
  expect(after).toContain('mutants caught');
  expect(cases.filter(([title]) => after.includes(`survived Escrow.${title}`))).toEqual([]);
});

it('help and the version are words too, and wrong operands get an example', () => {
  expect(parseArguments(['version'], COMMANDS)).toEqual({ kind: 'version' });
  expect(() => parseArguments([], COMMANDS)).toThrow('`poly help` lists them');
  expect(() => parseArguments(['approve'], COMMANDS)).toThrow('For example: poly approve ');
});

it('a wrong passphrase is traced to its variable', () => {
  const cwd = folderWith({ 'p/escrow.poly': FIXED });
  const run = (POLY_PASSPHRASE, ...args) =>
    poly(args, { cwd, env: { XDG_CONFIG_HOME: join(cwd, 'c'), POLY_PASSPHRASE } });
  expect(run('one', 'init', 'p').status).toBe(0);
  expect(run('another', 'admit', 'p').stderr).toContain('It came from POLY_PASSPHRASE');
});

it('an instance that is stuck says why, and a forgotten store is not replaced by an empty one', async () => {
  const project = await makeProject(onTestFinished);
  const { dir, read, write, succeed } = project;
  const settings = JSON.parse(read('poly.json'));
  const first = await project.serve('--dev', '--store', 'real.db');
  await first.stop('SIGTERM');
  // Its port is closed now, so a transfer to it fails.
  settings.environments.test['http://127.0.0.1:9000'] = first.url;
  write('poly.json', JSON.stringify(settings));
  write('escrow.poly', UNHEARD.replace('ok ->', 'retry { attempts 1 }\n ok ->'));
  write(
    'escrow.policy.poly',
    /^```poly file=escrow.policy.poly\n(.*?)^```/ms.exec(readFileSync('docs/tutorial.md', 'utf8'))[1],
  );
  await project.serve('--dev', '--store', 'real.db');

  const there = (words) => succeed(`${words} --dev --store real.db`);
  await Promise.all([there('send Escrow/small Fund cents=1'), there('send Escrow/large Fund cents=250000')]);
  await Promise.all([there('send Escrow/small Release'), there('send Escrow/large Release')]);
  await until(async () =>
    expect(await there('show Escrow/small')).toMatch(
      /^transfer ended as failed, .*ECONNREFUSED\. See `poly why \S+`\.$/m,
    ),
  );
  const waiting = 'Waiting for a person: 1 effect. See `poly inbox`.';
  await until(async () => expect(await there('show Escrow/large')).toContain(waiting));
  expect((await project.poly('send Escrow/large Cancel --dev --store real.db')).stdout).toContain(waiting);

  expect(await project.poly('send Escrow/large Fund cents=1 --dev')).toMatchObject({
    status: 4,
    stderr: expect.stringMatching(/last ran on .*real\.db\. Name that one with `--store` or POLY_STORE/),
  });
  expect((await project.poly('send Escrow/large Release --dev --store 127.0.0.1:5432/escrow')).status).toBe(64);
  expect(existsSync(join(dir, '.poly/store.db'))).toBe(false);
  await succeed('send Escrow/large Fund cents=1 --dev --store .poly/store.db');
  await succeed('show Escrow/large --dev');
});
