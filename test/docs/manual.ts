// The manual's pages, and every command that they give.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readInlineCode, readSteps } from './markdown.ts';

const NOT_SOURCE = /^(\.|node_modules$|dist$|release$|vendor$)/;

const pagesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCE.test(entry.name) ? [] : pagesIn(path);
    return entry.name.endsWith('.md') ? [path] : [];
  });

export const PAGES = pagesIn('.').sort();

/** It has a test of its own, which walks it from an installed release. */
export const TUTORIAL = { page: 'docs/tutorial.md', test: 'test/tutorial.test.ts' };

export const textOf = (path) => readFileSync(path, 'utf8');

const PROGRAMS = 'poly npx npm pnpm yarn node nix nix-store git python3 pip sudo apt-get sqlite3 curl psql spin export';
const COMMAND = new RegExp(`^(\\w+=\\S+ )*((${PROGRAMS.replaceAll(' ', '|')}) \\S|\\./\\S+ |\\.ci/run$)`);

export const looksLikeCommand = (text) => COMMAND.test(text);

/** What is the same command however Poly is started, and whether or not it goes to the background. */
export const plain = (command) => command.replace(/^(\w+=\S+ )*(npx --no )?(?=poly )| &$/g, '');

export const partsOf = (command) => command.split(' && ').map(plain);

export const blockCommandsOf = (page) =>
  readSteps(textOf(page)).flatMap(({ kind, command }) => (kind === 'run' ? partsOf(command) : []));

export const inlineCommandsOf = (page) =>
  readInlineCode(textOf(page)).flatMap(({ text }) => (looksLikeCommand(text) ? partsOf(text) : []));

/** As in `DIR`, `[FILE]` and `…`, but not `$TOKEN` or `NAME=1`. */
export const hasPlaceholder = (command) => /(?<![$\w])[A-Z]{2,}(?![=\w])|[[…]/.test(command);
