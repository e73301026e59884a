import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { folderWith, POLY, poly } from './cli.ts';

const COUNTER = `module m
service machine M {
  state { n: 0..2 = 0 }
  action Up()
  on Up {
    require n < 2 else reject "full"
    n' = n + 1 // \x1b[2J
  }
  invariant natural: n >= 0
}
`;

it('every seed passes, and by its properties alone', () => {
  const { status, stdout } = poly(['grade', 'seeds', '--json']);
  const { files, mutants, properties } = JSON.parse(stdout);
  expect([status, files.length]).toEqual([0, readdirSync('seeds').length]);
  for (const { file, counted } of files) {
    const caught = mutants.filter((each) => each.file === file && each.caughtBy.some(({ property }) => property));
    expect(caught.length / counted, file).toBeGreaterThanOrEqual(0.8);
  }
  expect(properties.filter(({ caught }) => caught === 0)).toEqual([]);
});

it('says apart what only a built-in check catches, and keeps program text harmless', () => {
  const { status, stdout } = poly(['grade'], { cwd: folderWith({ 'm.poly': COUNTER }) });
  expect(status).toBe(2);
  expect(stdout).toMatch(/^Caught only by built-in checks \(m.poly\)\n {2}line 6 .* PL3102 outside a type\n/);
  expect(stdout).toContain("  +     n' = n // \\u001b[2J\n");
  expect(stdout).toContain('  natural  catches nothing\n');
  expect(stdout).toMatch(
    /\nUNDERPOWERED {2}2 of 3 mutants caught \(66.6%\), 2 only by built-in checks, minimum 80%\n$/,
  );
});

it("a program that is not CLEAN gets its check's text and exit code", () => {
  const cwd = folderWith({ 'm.poly': COUNTER.replace('n >= 0', 'n == 0') });
  expect(poly(['grade'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(poly(['check'], { cwd }).stdout),
  });
});

it.each([
  ['101', 'from 0 to 100'],
  ['most', 'from 0 to 100'],
  ['0.8', 'write 80'],
])('--min %s is refused', (min, message) => {
  expect(poly(['grade', 'seeds/refund', '--min', min])).toMatchObject({
    status: 64,
    stderr: expect.stringContaining(message),
  });
});

it('Ctrl-C gives INCONCLUSIVE', async () => {
  const cwd = folderWith({ 'm.poly': COUNTER.replace('0..2', '0..900000000') });
  // The signal is sent once the command listens for it.
  const hook = `process.on('newListener', (name) => name === 'SIGINT' && setTimeout(() => process.kill(process.pid, name), 500))`;
  const child = spawn(process.execPath, ['--import', `data:text/javascript,${hook}`, POLY, 'grade', '--json'], { cwd });
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  expect([status, JSON.parse(stdout).verdict]).toEqual([2, 'INCONCLUSIVE']);
  expect(stdout).toContain('by an interrupt');
});
