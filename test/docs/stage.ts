// A page as its scene has it: the reader, with the page's examples, and this Poly where a script can import it.
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { lockKey, newPrivateKey, signerOf } from '@poly-lang/trust';
import { expect } from 'vitest';
import { POLY } from '../cli.ts';
import { EXAMPLES_ELSEWHERE, RUN_ELSEWHERE, UNCHECKED_LANGUAGES } from './elsewhere.ts';
import { blockCommandsOf, plain, textOf } from './manual.ts';
import { isShell, readBlocks } from './markdown.ts';
import { openPage } from './reader.ts';

const isElsewhere = (command) => RUN_ELSEWHERE.some((row) => row.command === plain(command));

export const commandsToRun = (page) => blockCommandsOf(page).filter((command) => !isElsewhere(command));

/** The blocks that are neither commands nor files to write, and that no other test reads. */
export const examplesOf = (page) =>
  readBlocks(textOf(page))
    .filter((block) => !isShell(block) && !block.file && !block.isOutput)
    .filter(({ language }) => !UNCHECKED_LANGUAGES.includes(language) && !EXAMPLES_ELSEWHERE[page]?.[language]);

/** Plays a scene, and then the rest of its page. An example that the scene did not ask for fails it. */
export async function playScene(name, { setUp = {}, play } = {}) {
  const given = typeof setUp === 'function' ? await setUp() : setUp;
  const page = await openPage(name, { skipped: isElsewhere, ...given });
  const examples = examplesOf(name);
  const unread = new Set(examples);

  await play?.({
    ...page,
    example(language, at = 0) {
      const block = examples.filter((each) => each.language === language)[at];
      unread.delete(block);
      return block.text;
    },
    copy: (from, to = from) => cpSync(from, page.path(to), { recursive: true }),
    /** Puts this Poly, and `pg`, where scripts in and below the present folder find them. */
    install() {
      mkdirSync(page.path('node_modules/@poly-lang'), { recursive: true });
      symlinkSync(process.cwd(), page.path('node_modules/@poly-lang/poly'));
      mkdirSync(page.path('node_modules/.bin'));
      symlinkSync(POLY, page.path('node_modules/.bin/poly'));
      symlinkSync(resolve('node_modules/pg'), page.path('node_modules/pg'));
    },
    /** Starts the keyrings with a key that has no passphrase, which is slow on purpose. Scenes that make their own have one. */
    async initAsAlice(flags = '') {
      const key = lockKey(signerOf('alice', 'person', newPrivateKey()), null);
      page.write(`${await page.sh('echo "$XDG_CONFIG_HOME"')}/poly/keys/alice.key`, JSON.stringify(key), 0o600);
      await page.sh(`poly init --name alice ${flags}`);
    },
    /** Runs these parts as one module, and gives what it printed. */
    node(...parts) {
      page.write('example.mjs', parts.join('\n'));
      return page.sh('node example.mjs');
    },
  });
  await page.toEnd();
  expect(
    [...unread].map(({ line, language }) => `${name}:${line}: ${language}`),
    'examples that no test reads',
  ).toEqual([]);
}
