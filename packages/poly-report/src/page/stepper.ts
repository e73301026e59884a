// A witness to step through. Each step carries only the rows of the state that it changes, and the script replays them.
import { clipped, type Outline, showCount, showNumber, type Witness, type WitnessStep } from '@poly-lang/core';
import { handlerOf } from '../regions.ts';
import { endingsOf, openingOf, outcomesOf, UNSOLICITED } from '../story.ts';
import type { Listings } from './listings.ts';
import { badge, type Content, html, type Markup } from './markup.ts';
import { sequenceDiagram } from './sequence.ts';
import { type Row, rowsOf } from './states.ts';

/** A longer witness loses its middle here. `--json` has it all. */
const [HEAD_STEPS, TAIL_STEPS] = [400, 600];
const [LISTED_MAX, TEXT_LENGTH_MAX] = [24, 400];

function stateTable(rows: readonly Row[]): Markup {
  const body = rows.map(({ owner, field, value }, at) => [
    owner !== null && owner !== rows[at - 1]?.owner && html`<tr class="owner"><th colspan="2">${owner}</th></tr>`,
    html`<tr><th scope="row">${field}</th><td data-row>${value}</td></tr>`,
  ]);
  return html`<div class="state"><table><caption>State</caption>${body}</table></div>`;
}

/** A line breaks between two of them rather than inside one. */
function listed(texts: readonly string[]): Content {
  const more = texts.length > LISTED_MAX ? [`and ${showNumber(texts.length - LISTED_MAX)} more`] : [];
  return [...texts.slice(0, LISTED_MAX), ...more].map(
    (text, at, { length }) => html`<span>${clipped(text, TEXT_LENGTH_MAX)}${at < length - 1 && ','}</span> `,
  );
}

function stepBody(step: WitnessStep, omitted: number, note: string | undefined): Content {
  const { stepKind, sentAt, unsolicited, text } = step;
  const sender = sentAt === null ? 'earlier' : `in step ${showNumber(omitted + (sentAt ?? 0) + 1)}`;
  return [
    html`<b>${clipped(step.text.offer, TEXT_LENGTH_MAX)}</b>`,
    sentAt !== undefined && html` <span class="aside">sent ${sender}</span>`,
    unsolicited && [' ', badge('open', UNSOLICITED)],
    note && [' ', badge('bad', note)],
    html`<span class="outcome ${stepKind}">${listed(outcomesOf(step))}</span>`,
    text.intents.length > 0 && html`<span class="intents">${listed(text.intents)}</span>`,
  ];
}

/** `lastNote` marks the step that does the harm. */
export function stepper(witness: Witness, outline: Outline | undefined, listings: Listings, lastNote?: string): Markup {
  const { initial, steps, loop = Number.POSITIVE_INFINITY, omitted = 0 } = witness;
  const isConfiguration = outline?.kind === 'configuration';
  const shown = [...steps.keys()].filter((at) => at < HEAD_STEPS || at >= steps.length - TAIL_STEPS || at === loop);
  const first = rowsOf(initial, isConfiguration);
  const total = showNumber(omitted + steps.length);
  const item = (
    place: number,
    label: string,
    number: string,
    body: Content,
    changes: unknown,
    after?: Content,
  ): Markup =>
    html`<li data-step="${place}" data-label="${label}" data-changes="${JSON.stringify(changes)}"${shown[place - 1] >= loop && html` class="looped"`}>
      <button type="button"><span class="number">${number}</span><span>${body}</span></button>${after}</li>`;
  const note = (text: string): Markup => html`<li class="note">${text}</li>`;

  let before = first;
  const items = shown.map((at, place) => {
    const rows = rowsOf(steps[at].state, isConfiguration);
    const changes = rows.flatMap(({ value }, row) => (value === before[row].value ? [] : [[row, value]]));
    before = rows;
    const number = showNumber(omitted + at + 1);
    const skipped = at - (shown[place - 1] ?? -1) - 1;
    const handler = handlerOf(outline, steps[at]);
    return [
      skipped > 0 && note(`… ${showCount(skipped, 'more step')}; --json shows them`),
      at === loop && html`<li class="note looped">The loop: again and again</li>`,
      item(
        place + 1,
        `Step ${number} of ${total}${at >= loop ? ', in the loop' : ''}`,
        number,
        stepBody(steps[at], omitted, at === steps.length - 1 ? lastNote : undefined),
        changes,
        handler && html`<span class="aside">${listings.link(handler, `line ${handler.line}`)}</span>`,
      ),
    ];
  });
  const opening = openingOf(witness);
  const controls = ['First', 'Back', 'Next', 'Last'].map(
    (move) => html`<button type="button" data-move="${move}">${move}</button>`,
  );
  return html`<div class="witness" role="group" aria-label="Witness of ${showCount(omitted + steps.length, 'step')}">
    ${steps.length > 0 && html`<div class="controls" hidden>${controls}<output></output><span class="aside">or the keys ← →</span></div>`}
    ${isConfiguration && steps.length > 0 && sequenceDiagram(witness, shown)}
    <div class="run"><ol>${item(0, opening, '', html`<b>${opening}</b>`, [])}${items}${endingsOf(witness).map(note)}</ol>${stateTable(first)}</div></div>`;
}
