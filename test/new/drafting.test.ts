import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { checkSource } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { GUIDE } from '../../packages/poly-new/src/guide.ts';
import { POLY } from '../cli.ts';
import { card, replying, until, workplace } from './drafters.ts';
import { draft } from './scripted.ts';

const RIGHT = card();
const overspent = (promise) => card({ guard: 'n <= balance', promise });
const BROKEN = overspent();

/** These drafts are too small to pass a grade. */
const UNGRADED = ['--min', '0'];

it.each([0, 1])("the guide's example %d checks CLEAN", async (at) => {
  const [, program] = [...GUIDE.matchAll(/```poly\n(.*?)```/gs)][at];
  expect(await checkSource(program)).toMatchObject({ verdict: 'CLEAN', diagnostics: [] });
});

it('the prompt has the guide, the nearest seeds and the description', () => {
  const { pin, run, calls } = workplace();
  pin(replying(RIGHT));
  run(['new', 'p', '--from', '-', ...UNGRADED], {
    input: Buffer.from('\ufeffa trial, then\r\nmonthly billing', 'utf16le'),
  });
  run(['new', 'q', 'monthly billing', '--seed', 'deployment', ...UNGRADED]);
  const [first, second] = calls().map(({ prompt }) => prompt);
  const seed = (name) => readFileSync(`seeds/${name}/${name}.poly`, 'utf8');
  for (const part of [GUIDE, seed('subscription'), 'a trial, then\nmonthly billing']) expect(first).toContain(part);
  for (const part of [seed('deployment'), seed('subscription')]) expect(second).toContain(part);
  expect(second).not.toContain(seed('refund'));
});

it('errors and witnesses go back until the draft is CLEAN, and the end says what it proves', () => {
  const { pin, run, calls, read, at } = workplace();
  pin(
    replying('Sorry, what?', RIGHT.replace("held' = n", "hled' = n"), `Here:\n\`\`\`poly\n${BROKEN}\`\`\`\nBye`, RIGHT),
  );
  const { status, stdout } = run(['new', 'p', 'gift cards', ...UNGRADED]);
  const prompts = calls().map(({ prompt }) => prompt);
  expect(prompts).toHaveLength(4);
  expect(prompts[1]).toContain('Your last reply held no program');
  expect(prompts[2]).toMatch(/PL1001.*did you mean `held`/s);
  expect(prompts[3]).toContain(BROKEN);
  expect(prompts[3]).toMatch(/PL3001 covered is broken.*Hold\(n: 1\).*Spend\(n: 5\)/s);
  expect(status).toBe(0);
  expect(stdout).toMatch(/holds +covered +What is held can be paid\.\n\nCLEAN .*\n\nNext: .*\n {2}poly check p\n$/);
  expect(read('p/shop.poly')).toBe(RIGHT);
  for (const part of [...prompts, 'Sorry, what?']) expect(read('p/drafting/transcript.md')).toContain(part);
  expect(readdirSync(at('p'), { recursive: true }).sort()).toEqual([
    'README.md',
    'drafting',
    'drafting/launches.jsonl',
    'drafting/transcript.md',
    'shop.poly',
  ]);
  expect(run(['check', 'p']).status).toBe(0);
});

describe('a property that the check broke', () => {
  const decoy = `service machine Card { state { balance: 0..5 = 5, held: 0..5 = 0 }\n invariant covered: held <= balance }\n`;
  it.each([
    ['dropped', overspent('invariant other: held <= 5'), 'FINDINGS dropped'],
    ['commented out', overspent('// invariant covered: held <= balance'), 'FINDINGS dropped no-property'],
    ['weakened', overspent('invariant covered: held <= balance + 5'), 'FINDINGS reworded'],
    ['weakened and renamed', overspent('invariant backed: held <= balance + 5'), 'FINDINGS dropped'],
    [
      'reworded although the machine was mended',
      card({ promise: 'invariant covered: held <= 5' }),
      'FINDINGS reworded',
    ],
    [
      'left to a mended twin',
      RIGHT + overspent('').replace('module shop', '').replace('Card', 'Real'),
      'FINDINGS dropped',
    ],
    ['moved to a decoy', overspent('invariant other: held <= 5').replace('Card', 'Real') + decoy, 'FINDINGS dropped'],
  ])('cannot be %s', async (_, evasion, judged) => {
    const { report, kinds, prompts, read } = await draft([BROKEN, evasion], { rounds: '3' });
    expect(kinds).toEqual(['FINDINGS', judged, judged]);
    expect(prompts[2]).toMatch(/Not accepted: it \w+ covered.*word for word.*invariant covered: held <= balance\n/s);
    expect(report).toMatchObject({ status: 1, verdict: 'FINDINGS', keptRound: 1 });
    expect(report.objections[0].property).toBe('covered');
    expect(read('p/shop.poly')).toBe(BROKEN);
    expect((await checkSource(read('p/shop.poly'))).verdict).toBe('FINDINGS');
  });

  it('is named at the end if it stays dropped', () => {
    const { pin, run } = workplace();
    pin(replying(BROKEN, overspent('invariant other: held <= 5')));
    expect(run(['new', 'p', 'x', '--rounds', '2']).stdout).toContain('last draft was not accepted: it dropped covered');
  });

  it('is still owed after a draft that was refused', async () => {
    const { kinds } = await draft([
      BROKEN,
      'module shop\nmachine Card {',
      overspent('invariant other: held <= 5'),
      RIGHT,
    ]);
    expect(kinds).toEqual(['FINDINGS', 'REFUSED', 'FINDINGS dropped', 'CLEAN']);
  });

  it('cannot be made vacuous first, and then rewritten', async () => {
    const promise = 'invariant covered: held > 0 implies held <= balance';
    const { kinds } = await draft(
      [
        overspent(promise),
        overspent(promise).replace('held == 0', 'held == 1'),
        overspent('invariant covered: held <= 5'),
      ],
      { rounds: '3' },
    );
    expect(kinds).toEqual(['FINDINGS', 'FINDINGS emptied', 'FINDINGS reworded']);
  });

  it('is owed only as it was first written', async () => {
    const { kinds } = await draft([BROKEN, overspent('invariant covered: held <= balance + 1'), RIGHT]);
    expect(kinds).toEqual(['FINDINGS', 'FINDINGS reworded', 'CLEAN']);
  });

  it('is not asked of a like machine that never had it', async () => {
    const twin = overspent('').replace('module shop', '').replace('Card', 'Loose');
    expect((await draft([BROKEN + twin, RIGHT + twin])).kinds).toEqual(['FINDINGS', 'CLEAN']);
  });

  it('may be laid out anew, in a machine of another name', async () => {
    const moved = card({ promise: 'invariant covered:\n (held /* now */ <=\n balance)' }).replace('Card', 'GiftCard');
    expect((await draft([BROKEN, moved])).kinds).toEqual(['FINDINGS', 'CLEAN']);
  });

  it('includes a liveness property whose completion can be lost', async () => {
    const seed = readFileSync('seeds/subscription/subscription.poly', 'utf8');
    const lossy = seed.replace('if phase == Charging {', "if phase == Charging {\n phase' = Active");
    const { report, kinds } = await draft([lossy, seed.replace(/^ {2}liveness.*\n/m, '')], { rounds: '2' });
    expect(report.rounds[0].codes).toContain('PL5409');
    expect(kinds).toEqual(['FINDINGS', 'FINDINGS dropped']);
  });
});

it.each([
  ['refused', card({ promise: 'invariant covered: held <= funds' }), 'REFUSED'],
  ['vacuous', card({ promise: 'invariant covered: held > balance implies held == 0' }), 'INCONCLUSIVE'],
])('a property that was %s may be rewritten', async (_, first, verdict) => {
  expect((await draft([first, RIGHT])).kinds).toEqual([verdict, 'CLEAN']);
});

it.each(['', 'invariant fine: true', 'invariant fine: 1 < 2'])(
  'a draft whose only property is %j is sent back',
  async (promise) => {
    const { report, prompts } = await draft([card({ promise })], { rounds: '2' });
    expect(prompts[1]).toContain('Not accepted: it has no property');
    expect(report).toMatchObject({ status: 2, verdict: 'UNDERPOWERED', objections: [{ kind: 'no-property' }] });
  },
);

it('a draft with too many states is sent back', async () => {
  const { report, prompts } = await draft([RIGHT], { rounds: '2', 'max-states': '3' });
  expect(prompts[1]).toContain('PL3903');
  expect(report).toMatchObject({ status: 2, verdict: 'INCONCLUSIVE' });
});

it('the best draft is kept, and not the last', async () => {
  const { report, read } = await draft(['module shop\nmachine {', BROKEN, 'module shop\nmachine Card {', 'no'], {
    rounds: '4',
  });
  expect(report).toMatchObject({ status: 1, keptRound: 2, properties: [{ name: 'covered', status: 'broken' }] });
  expect(read('p/shop.poly')).toBe(BROKEN);
});

it('a drafter that fails later leaves the best draft, the transcript and the reason', () => {
  const { pin, run, read } = workplace();
  pin(`${replying(BROKEN, RIGHT)} if (round > 0) { console.error('out of credit'); process.exitCode = 3; }`);
  const { status, stdout } = run(['new', 'p', 'gift cards']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/exited with code 3.*\n {2}out of credit/);
  expect(read('p/shop.poly')).toBe(BROKEN);
  expect(read('p/drafting/transcript.md')).toContain('out of credit');
});

it('the best draft is kept when SIGTERM comes during a check', async () => {
  const { pin, cwd, env, read, lines } = workplace();
  pin(replying(BROKEN, readFileSync('bench/twophase-9.poly', 'utf8')));
  const poly = spawn(process.execPath, [POLY, 'new', 'p', 'x', '--max-states', '1e9'], { cwd, env, stdio: 'ignore' });
  await until(() => lines('p/drafting/launches.jsonl').length === 2);
  poly.kill('SIGTERM');
  expect([await once(poly, 'exit'), read('p/shop.poly')]).toEqual([[1, null], BROKEN]);
});

it('a seed that comes back unchanged is said to be one', () => {
  const { pin, run } = workplace();
  pin(replying(readFileSync('seeds/refund/refund.poly', 'utf8')));
  expect(run(['new', 'p', 'refunds']).stdout).toContain('gave back the refund seed, unchanged');
});

it('a repair is preferred to the old draft that is quoted after it', async () => {
  expect((await draft([BROKEN, `\x1b[0m${RIGHT}\nIt was:\n${BROKEN}`])).kinds).toEqual(['FINDINGS', 'CLEAN']);
});

it('a drafter that only echoes the prompt has drafted nothing, and the command can be run again', () => {
  const { pin, json, read } = workplace();
  pin("console.error('no such model'); process.stdout.write(prompt.slice(0, 12_000).replaceAll('\\n', '\\r\\n'));");
  expect(json(['new', 'p', 'refunds', '--rounds', '1'])).toMatchObject({
    status: 2,
    verdict: 'REFUSED',
    program: null,
  });
  const first = read('p/drafting/transcript.md');
  expect(first).toContain('no such model');
  pin(`process.stdout.write(prompt); ${replying(`\`\`\`\n${RIGHT}`)}`);
  expect(json(['new', 'p', 'refunds', ...UNGRADED])).toMatchObject({
    status: 0,
    transcript: 'p/drafting/transcript-2.md',
  });
  expect(read('p/drafting/transcript.md')).toBe(first);
});

it("neither the description nor a reply reaches a terminal's controls", () => {
  const { pin, run, read } = workplace();
  pin(replying(`\x1b[2J\n\`\`\`\n${RIGHT.replace('What is', '\x1b]0;x\x07What is')}\`\`\``));
  const { status, stdout } = run(['new', 'p', 'cards \x1b[31m\n```\n# not a heading', ...UNGRADED]);
  expect(status).toBe(0);
  for (const text of [stdout, read('p/README.md'), read('p/drafting/transcript.md')])
    expect(text).not.toContain('\x1b');
  expect(read('p/README.md')).toContain('````text\ncards \\u001b[31m\n```\n# not a heading\n````');
});
