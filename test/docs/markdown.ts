// What the tests read of a Markdown page: its fenced blocks, the commands in them, and its inline code.
import { readFileSync } from 'node:fs';

const FENCED = /^( *)(`{3,})(.*)\n([\s\S]*?)^\1\2$/gm;
const lineAt = (text, index) => text.slice(0, index).split('\n').length;

/** A fence may say `file=PATH` or `output` after its language, which a renderer does not show. */
export function readBlocks(markdown) {
  return [...markdown.matchAll(FENCED)].map(({ 1: indent, 3: info, 4: body, index }) => ({
    language: info.split(' ')[0],
    file: / file=(\S+)/.exec(info)?.[1],
    isOutput: / output\b/.test(info),
    line: lineAt(markdown, index),
    text: body.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

/** The text of each block of one language. */
export const blocks = (page, language) =>
  readBlocks(readFileSync(page, 'utf8'))
    .filter((block) => block.language === language)
    .map(({ text }) => text);

export function readInlineCode(markdown) {
  const prose = markdown.replaceAll(FENCED, (block) => block.replaceAll(/.+/g, ''));
  return [...prose.matchAll(/(`+)(.+?)\1(?!`)/gs)].map(({ 2: code, index }) => ({
    line: lineAt(prose, index),
    text: code.replaceAll('\\|', '|').replaceAll(/\n */g, ' ').trim(),
  }));
}

function isUnfinished(command) {
  const marker = /<<-? *['"]?(\w+)/.exec(command)?.[1];
  if (marker) return !command.endsWith(`\n${marker}`);
  const unquoted = command.replaceAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*/g, '_');
  return /['"]|(\\|\||&&)$/.test(unquoted);
}

/** In an `sh` block each line is a command. In a `console` block it follows `$ `, and the rest is what it prints. */
export function readCommands({ language, line: fenceLine, text }) {
  const commands = [];
  for (const [at, row] of text.trimEnd().split('\n').entries()) {
    const [last, line] = [commands.at(-1), fenceLine + 1 + at];
    if (last && isUnfinished(last.command)) last.command += `\n${row}`;
    else if (language !== 'console') commands.push({ line, command: row });
    else if (row.startsWith('$ ')) commands.push({ line, command: row.slice(2), shown: '' });
    else last.shown += `${row}\n`;
  }
  return commands
    .filter(({ command }) => !/^\s*(#|$)/.test(command))
    .map((each) => ({
      ...each,
      command: each.command.includes('\n') ? each.command : each.command.replace(/ +# [^'"]*$| {2,}# .*/, ''),
      status: Number(/ # .*\bexits? (?:with )?(\d+)/.exec(each.command)?.[1] ?? 0),
    }));
}

/** A `console` block with no prompt is only output. */
export const isShell = ({ language, text }) =>
  language === 'console' ? text.startsWith('$ ') : ['sh', 'bash', 'shell'].includes(language);

/** All that a reader of the page does, in order: run a command, write a file, or apply a diff to one. */
export function readSteps(markdown) {
  const steps = [];
  for (const block of readBlocks(markdown)) {
    if (block.file) steps.push({ kind: block.language === 'diff' ? 'patch' : 'write', ...block });
    else if (isShell(block)) steps.push(...readCommands(block).map((command) => ({ kind: 'run', ...command })));
    else if (block.isOutput) steps.findLast(({ kind }) => kind === 'run').shown = block.text;
  }
  return steps;
}

/** Each hunk, with its context, must be in the file exactly once. Hunks are parted by a line that starts with `@@`. */
export function applyDiff(text, diff) {
  let patched = `\n${text}`;
  for (const hunk of diff.split(/^@@.*\n/m).filter(Boolean)) {
    const rows = hunk.replace(/\n$/, '').split('\n');
    const without = (sign) => `${rows.flatMap((row) => (row[0] === sign ? [] : `\n${row.slice(1)}`)).join('')}\n`;
    const parts = patched.split(without('+'));
    if (parts.length !== 2) throw new Error(`These lines are in the file ${parts.length - 1} times:${without('+')}`);
    patched = parts.join(without('-'));
  }
  return patched.slice(1);
}
