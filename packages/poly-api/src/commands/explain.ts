import { UsageError } from '@poly-lang/core';
import { ENTRIES, type Entry, renderEntries, renderEntry } from '@poly-lang/report/explain';
import type { Runner } from './command.ts';

const SUGGESTIONS_MAX = 3;

/** The codes that one wrong, missing, extra or swapped digit would explain, the closest in number first. */
function likely(digits: string): string[] {
  const shortened = (text: string): string[] => [...text].map((_, at) => text.slice(0, at) + text.slice(at + 1));
  const ours = new Set([digits, ...shortened(digits)]);
  return ENTRIES.map(({ code }) => ({ code, theirs: code.replace(/\D/g, '') }))
    .filter(({ theirs }) => [theirs, ...shortened(theirs)].some((each) => ours.has(each)))
    .sort((a, b) => Math.abs(Number(a.theirs) - Number(digits)) - Math.abs(Number(b.theirs) - Number(digits)))
    .slice(0, SUGGESTIONS_MAX)
    .map(({ code }) => code);
}

function entryFor(given: string): Entry {
  const word = given
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  const names = [
    word,
    `PL${word}`,
    `K${word}`,
    word.replace(/^(?:PL)?(\d{1,3})$/, (_, digits) => `PL${digits.padStart(4, '0')}`),
  ];
  const entry = ENTRIES.find(({ code }) => names.includes(code));
  if (entry) return entry;
  const close = word.length <= 8 ? likely(word.replace(/\D/g, '')) : [];
  const advice = close.length > 0 ? `; did you mean ${close.map((code) => `\`${code}\``).join(' or ')}?` : '.';
  throw new UsageError(`\`${given}\` is not a code of \`poly check\`${advice} \`poly explain\` lists them all.`);
}

export const run: Runner = async ({ operands, color }) => {
  if (operands.length === 0) {
    const codes = ENTRIES.map(({ code, verdict, title }) => ({ code, verdict, title }));
    return { exitCode: 0, json: { codes }, text: () => renderEntries(color) };
  }
  const entry = entryFor(operands[0]);
  return { exitCode: 0, json: entry, text: () => renderEntry(entry, color) };
};
