// An explanation as `poly explain` gives it.
import { CODES } from '@poly-lang/core';
import { type Paint, painter } from '../terminal.ts';
import { type Example, exampleOf } from './explanation.ts';
import { EXPLANATIONS, type Topic } from './explanations.ts';

/** The codes under the verdict that they call for. An assumption calls for none. */
export const GROUPS = { ...CODES, ASSUMPTION: ['K17', 'K18'] } as const;

export type Group = keyof typeof GROUPS;

export interface Entry {
  readonly code: Topic;
  /** Null for an assumption. */
  readonly verdict: Exclude<Group, 'ASSUMPTION'> | null;
  readonly title: string;
  readonly meaning: string;
  readonly fix: string;
  readonly example: (Example & { readonly options: readonly string[]; readonly governs?: string }) | null;
}

export const ENTRIES: readonly Entry[] = (Object.keys(GROUPS) as Group[]).flatMap((group) =>
  GROUPS[group].map((code): Entry => {
    const { title, meaning, fix, example, options, governs } = EXPLANATIONS[code];
    const beside = governs === undefined ? {} : { governs: exampleOf(governs).fixed };
    const programs = example === null ? null : { ...exampleOf(example), options: options?.split(' ') ?? [], ...beside };
    return { code, verdict: group === 'ASSUMPTION' ? null : group, title, meaning, fix, example: programs };
  }),
);

const TEXT_WIDTH = 80;

function wrapped(text: string): string {
  const lines = [''];
  for (const word of text.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const line = lines.pop() ?? '';
    lines.push(...(line === '' ? [word] : line.length + word.length < TEXT_WIDTH ? [`${line} ${word}`] : [line, word]));
  }
  return lines.join('\n');
}

/** In colour, the lines that the fix changes stand out. Nothing is put before them, so the program can be copied. */
function listing(diff: string, mark: '-' | '+', paint: Paint): string {
  return diff
    .split('\n')
    .filter((line) => line.startsWith(' ') || line.startsWith(mark))
    .map((line) => `    ${paint(line.slice(1), line.startsWith(' ') ? 'plain' : mark === '-' ? 'red' : 'green')}`)
    .join('\n');
}

export function renderEntry({ code, verdict, title, meaning, fix }: Entry, color: boolean): string {
  const paint = painter(color);
  const { example, options, governs } = EXPLANATIONS[code];
  const [before, after] = verdict ? [`This gives ${code}`, 'Fixed'] : [`This assumes ${code}`, 'This does not'];
  const heading = (text: string): string => paint(`${text}${options ? `, with ${options}` : ''}:`, 'bold');
  return [
    `${paint(`${code} ${title}`, 'bold')} ${paint(`(${verdict ?? 'an assumption'})`, 'faint')}`,
    wrapped(meaning),
    ...(governs ? [heading('The program'), listing(governs, '+', paint)] : []),
    ...(example === null ? [] : [heading(before), listing(example, '-', paint)]),
    wrapped(`What to do: ${fix}`),
    ...(example === null ? [] : [heading(after), listing(example, '+', paint)]),
  ].join('\n\n');
}

export function renderEntries(color: boolean): string {
  const paint = painter(color);
  const groups = Object.entries(GROUPS).map(([group, codes]) =>
    [
      paint(group === 'ASSUMPTION' ? 'Assumptions' : group, 'bold'),
      ...codes.map((code) => `  ${code.padEnd(6)}  ${EXPLANATIONS[code].title}`),
    ].join('\n'),
  );
  return [...groups, 'Run `poly explain CODE` for what one means, with an example and its fix.'].join('\n\n');
}
