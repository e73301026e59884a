// The programs' text: whole at the end of the page, and in excerpts and links that lead there.
import { clipped, LINE_BREAK, type Region, type Source } from '@poly-lang/core';
import { type Content, html, type Markup } from './markup.ts';

const EXCERPT_LINES_MAX = 8;
const EXCERPT_LINE_LENGTH_MAX = 400;

export interface Listings {
  /** Plain text where the file is not on the page. */
  link(region: Region, label: Content): Content;
  /** On one line. */
  quote(region: Region): string;
  excerpt(region: Region): Content;
  readonly whole: Content;
}

const spaced = (text: string): string => text.replaceAll('\t', '  ');

export function listingsOf(sources: readonly Source[]): Listings {
  const files = new Map(sources.map(({ file, text }, at) => [file, { at, lines: text.split(LINE_BREAK) }]));
  const numbered = (line: number, text: Content, id?: string): Markup =>
    html`<span class="line" data-line="${line}"${id && html` id="${id}"`}>${text}</span>`;

  /** Each line of the region, as what is before it, inside it and after it. */
  const cut = ({ file, line, column, endLine, endColumn }: Region): string[][] =>
    (files.get(file)?.lines ?? []).slice(line - 1, Math.min(endLine, line + EXCERPT_LINES_MAX - 1)).map((text, at) => {
      const characters = [...text];
      const [from, to] = [at === 0 ? column - 1 : 0, line + at === endLine ? endColumn - 1 : characters.length];
      return [characters.slice(0, from), characters.slice(from, to), characters.slice(to)].map((part) =>
        spaced(part.join('')),
      );
    });
  const isCutShort = ({ line, endLine }: Region): boolean => endLine - line >= EXCERPT_LINES_MAX;

  return {
    link({ file, line }, label) {
      const at = files.get(file)?.at;
      return at === undefined ? label : html`<a href="#file-${at}-${line}">${label}</a>`;
    },
    quote(region) {
      const text = cut(region).map(([, inside]) => inside.trim());
      return clipped([...text, ...(isCutShort(region) ? ['…'] : [])].join(' '), EXCERPT_LINE_LENGTH_MAX);
    },
    excerpt(region) {
      const parts = cut(region);
      if (parts.flat().join('').trim() === '') return null;
      const lines = parts.map((each, at) => {
        const before =
          each[0].length > EXCERPT_LINE_LENGTH_MAX ? `…${each[0].slice(-EXCERPT_LINE_LENGTH_MAX / 4)}` : each[0];
        const [inside, after] = each.slice(1).map((text) => clipped(text, EXCERPT_LINE_LENGTH_MAX));
        return numbered(region.line + at, [before, parts.length === 1 ? html`<mark>${inside}</mark>` : inside, after]);
      });
      return html`<pre>${lines}${isCutShort(region) && html`<span class="line">…</span>`}</pre>`;
    },
    whole: [...files].map(([file, { at, lines }]) => {
      const listing = lines.map((text, line) => numbered(line + 1, spaced(text), `file-${at}-${line + 1}`));
      return html`<details class="card"><summary>${file}</summary><pre>${listing}</pre></details>`;
    }),
  };
}
