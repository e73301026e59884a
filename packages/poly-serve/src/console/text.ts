// Text that a person may act on. What is read must be what is there: nothing in it is invisible, or moves its neighbours.
import { type Content, html, type Markup } from '@poly-lang/report/markup';
import { timeText } from '../words/gate.ts';
import { spelled, UNSEEN } from '../words/visible.ts';

const LEFTWARD = String.raw`(?!${UNSEEN})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const LEFTWARD_WORD = String.raw`(?:(?=[\p{L}\p{M}])${LEFTWARD})+`;
/** Splits into threes: ordinary text, what cannot be seen, and what is written from right to left. */
const PIECES = new RegExp(`((?:${UNSEEN})+)|(${LEFTWARD_WORD}(?: ${LEFTWARD_WORD})*|${LEFTWARD})`, 'u');

/** Words from right to left are set apart, so that they read properly and the figures around them keep their order. */
export function exact(text: string): Markup {
  const pieces = text.split(PIECES).map((piece: string | undefined, at): Content => {
    if (!piece || at % 3 === 0) return piece;
    return at % 3 === 1 ? html`<mark>${spelled(piece)}</mark>` : html`<bdi>${piece}</bdi>`;
  });
  return html`<span class="exact">${pieces}</span>`;
}

export const code = (text: string): Markup => html`<code>${exact(text)}</code>`;

/** Whole, and as JSON, so that no text in it can pass for another field. */
export const json = (value: unknown): Markup => code(String(JSON.stringify(value)));

export const time = (ms: number): Markup => html`<time>${timeText(ms).replace('T', ' ').replace(/Z$/, ' UTC')}</time>`;
