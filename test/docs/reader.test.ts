import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { folderWith } from '../cli.ts';
import { applyDiff, readInlineCode, readSteps } from './markdown.ts';
import { openPage, SHELL_PROGRAMS } from './reader.ts';
import { matchShown } from './shown.ts';

const fenced = (info, ...lines) => `\`\`\`${info}\n${lines.join('\n')}\n\`\`\`\n`;
const open = (markdown, setUp) => openPage(join(folderWith({ 'page.md': markdown }), 'page.md'), setUp);

it('a command may span lines, and its comment may give its exit status', () => {
  const long = ['a \\\n  b', "c 'd\ne'", "cat <<'END'\nit's\nEND"];
  const steps = readSteps(
    fenced('sh', ...long, '# a note', "f    # it's wrong: exits 2").replaceAll(/^(?=.)/gm, '   '),
  );
  expect(steps.map(({ command, status }) => [command, status])).toEqual([...long.map((text) => [text, 0]), ['f', 2]]);
});

it('inline code is read outside blocks only', () => {
  expect(readInlineCode(`${fenced('sh', '`a`')}| \`b \\| c\` |`)).toEqual([{ line: 4, text: 'b | c' }]);
});

it('a diff applies only where it fits once', () => {
  expect(applyDiff('a\nb\nc\n', ' a\n+$&\n@@\n-c\n')).toBe('a\n$&\nb\n');
  expect(() => applyDiff('ab\n', '-b\n')).toThrow('0 times');
  expect(() => applyDiff('b\nc\nb\n', '-b\n')).toThrow('2 times');
});

it.each([
  ['id 5c1f0a7e at 2026-01-02T03:04:05Z', 'id 00112233 at 2027-11-12T13:14:15Z', true],
  ['http://127.0.0.1:7659/', 'http://127.0.0.1:40000/', true],
  ['a\n…\nd … g', 'a\nb\nc\nd e f g', true],
  ['34 states', '35 states', false],
  ['10000000 states', '10000001 states', false],
  ['a.c', 'abc', false],
  ['a', 'a\nb', false],
  ['a … c', 'a b\nb c', false],
])('%j stands for %j: %s', (shown, printed, matches) => {
  expect(matchShown(shown, printed) !== null).toBe(matches);
});

describeWith(SHELL_PROGRAMS, 'a page', () => {
  it('has one shell, whose jobs end with it', async ({ onTestFinished }) => {
    let disconnected = null;
    onTestFinished(() => disconnected);
    const page = await open(
      fenced('sh', 'mkdir a && cd a', 'WORD=kept', 'false # exits 1') +
        fenced('text file=note', 'old') +
        fenced('diff file=note', '-old', '+new') +
        fenced('console', '$ echo $WORD | cat - note', 'kept', 'new', '$ echo 0123456789ab', '5c1f0a7e9b3d') +
        fenced(
          'sh',
          'test 5c1f0a7e = 01234567',
          `node -e 'net.createServer().listen(9000, "127.0.0.1", () => console.log(9000))' &`,
        ),
      { ports: [9000] },
    );
    expect(await page.toEnd()).toBe(`${page.ports[9000]}\n`);
    const socket = connect(page.ports[9000], '127.0.0.1');
    await once(socket, 'connect');
    disconnected = new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume());
  });

  it.each([
    [fenced('sh', 'false | cat'), 'exit status'],
    [fenced('sh', 'true # exits 1'), 'exit status'],
    [fenced('sh', 'npx poly check'), 'npx --no poly'],
    [fenced('sh', 'false &'), 'has ended'],
    [fenced('console', '$ echo new', 'old'), 'page.md:2'],
    [fenced('console', '$ echo new'), 'page.md:2'],
    [fenced('sh', 'echo new') + fenced('text output', 'old'), 'page.md:2'],
  ])('fails with %j', async (markdown, message) => {
    await expect((await open(markdown)).toEnd()).rejects.toThrow(message);
  });
});
