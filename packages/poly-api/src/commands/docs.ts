import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { didYouMean, Failure, messageOf, printable, UsageError } from '@poly-lang/core';
import { installRoot } from '@poly-lang/pins/root';
import { paragraphs, tableLines } from '@poly-lang/pins/text';
import type { Runner } from './command.ts';

/** The keys are public: `--json` prints them. */
interface Page {
  readonly name: string;
  readonly title: string;
  readonly file: string;
  readonly text: string;
}

function readPages(folder: string): Page[] {
  try {
    const names = readdirSync(folder).flatMap((entry) => /^(.+)\.md$/.exec(entry)?.[1] ?? []);
    return names.sort().map((name) => {
      const file = join(folder, `${name}.md`);
      const text = readFileSync(file, 'utf8');
      return { name, title: /^# (.*)/m.exec(text)?.[1] ?? name, file, text };
    });
  } catch (error) {
    throw new Failure(`Poly's manual cannot be read: ${messageOf(error)}. Install Poly again.`);
  }
}

/** A link's target names a page too, as in `docs/gate.md#budgets`. */
const nameIn = (given: string): string => given.toLowerCase().replace(/^.*\/|(\.md)?(#.*)?$/g, '');

export const run: Runner = async ({ operands: [given] }) => {
  const folder = join(installRoot(), 'docs');
  const pages = readPages(folder);
  if (given === undefined) {
    const rows = tableLines(pages.map(({ name, title }) => [name, title]));
    const advice = [printable(`The files are in ${folder}.`), 'Next: poly docs tutorial'];
    return {
      exitCode: 0,
      json: { pages: pages.map(({ name, title, file }) => ({ name, title, file })) },
      text: () => paragraphs(rows, advice),
    };
  }
  const page = pages.find(({ name }) => name === nameIn(given));
  if (page) return { exitCode: 0, json: page, text: () => page.text.trimEnd() };
  const names = pages.map(({ name }) => name);
  throw new UsageError(`\`${given}\` is not a page; ${didYouMean(nameIn(given), names) ?? '`poly docs` lists them.'}`);
};
