import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '@poly-lang/api/commands';
import { ENTRIES } from '@poly-lang/report/explain';
import { parseArguments } from '../../packages/poly-cli/src/arguments.ts';
import { folderWith } from '../cli.ts';

/** Runs a command in this process. */
export async function command(words, cwd = '.') {
  const { command: chosen, operands, options } = parseArguments(words, COMMANDS);
  const { signal } = new AbortController();
  const { exitCode, json, text } = await (await chosen.load())({
    operands,
    options,
    cwd,
    signal,
    color: false,
    onProgress() {},
  });
  return { exitCode, json, text: text() };
}

export const on = (program, ...words) => command(words, folderWith({ 'p.poly': program }));

export const exampleOf = (code) => ENTRIES.find((entry) => entry.code === code).example;

export async function pageOf(program, ...options) {
  const cwd = folderWith(typeof program === 'string' ? { 'p.poly': program } : program);
  const result = await command(['check', '--html', 'out.html', ...options], cwd);
  const path = join(cwd, 'out.html');
  return { ...result, path, markup: readFileSync(path, 'utf8') };
}
