// All text reaches the page through `html`, which is where it is made harmless.
import { printable, showNumber } from '@poly-lang/core';

export interface Markup {
  readonly markup: string;
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

function markupOf(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (typeof content !== 'object') return printable(String(content)).replace(/[&<>"']/g, (mark) => ENTITIES[mark]);
  return 'markup' in content ? content.markup : content.map(markupOf).join('');
}

/** A line break in a template, with its indentation, is only layout. */
export function html(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return { markup: parts.map((part, at) => part.replace(/\n\s*/g, '') + markupOf(contents[at])).join('') };
}

/** Poly's own sentences put code between backticks. */
export const prose = (text: string): Content =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part));

export const figure = (count: number): Markup => html`<td class="figure">${showNumber(count)}</td>`;

export type Tone = 'good' | 'bad' | 'open' | 'quiet';

export const badge = (tone: Tone, text: string): Markup => html`<span class="badge ${tone}">${text}</span>`;
