// A configuration's witness as a sequence diagram. A message slants from the step that sent it to the one that took it,
// so two that overtake each other cross.
import { showCount, showNumber, type Witness, type WitnessIntent, type WitnessStep } from '@poly-lang/core';
import { outcomesOf } from '../story.ts';
import { widthOf } from '../terminal.ts';
import { type Content, html, type Markup } from './markup.ts';
import { instancesIn, showFields } from './states.ts';

const [MARGIN, COLUMN, ROW, HEAD] = [64, 200, 52, 32];
const [BOX_WIDTH, BOX_HEIGHT] = [160, 38];
const [TITLE_COLUMNS, DETAIL_COLUMNS] = [20, 24];
/** In a larger configuration, an instance that takes no part has no lifeline. */
const IDLE_LIFELINES_MAX = 5;
/** Up to this many, the diagram shrinks to fit a wide screen and can still be read. */
const FITTED_LIFELINES_MAX = 6;

type Send = Extract<WitnessIntent, { intent: 'send' }>;

interface Point {
  readonly x: number;
  readonly y: number;
}

function fitted(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  const kept = [...text].slice(0, columns);
  while (widthOf(kept.join('')) >= columns) kept.pop();
  return `${kept.join('')}…`;
}

const sendsOf = ({ intents }: WitnessStep): Send[] => intents.filter((intent) => intent.intent === 'send');

/** The messages that no step of the witness takes, each with the step that sent it. */
function untaken(steps: readonly WitnessStep[]): { at: number; send: Send }[] {
  const waiting = steps.map(sendsOf);
  for (const { sentAt, instance, action, data } of steps) {
    const sends = waiting[sentAt ?? -1] ?? [];
    const taken = sends.findIndex(
      (send) => send.to === instance && send.action === action && showFields(send.data) === showFields(data),
    );
    if (taken >= 0) sends.splice(taken, 1);
  }
  return waiting.flatMap((sends, at) => sends.map((send) => ({ at, send })));
}

function box({ x, y }: Point, title: string, detail: string, tip: string): Markup {
  return html`<title>${tip}</title>
    <rect x="${x - BOX_WIDTH / 2}" y="${y - BOX_HEIGHT / 2}" width="${BOX_WIDTH}" height="${BOX_HEIGHT}" rx="6"/>
    <text class="title" x="${x}" y="${detail ? y - 3 : y + 4}">${fitted(title, TITLE_COLUMNS)}</text>
    ${detail && html`<text class="detail" x="${x}" y="${y + 12}">${fitted(detail, DETAIL_COLUMNS)}</text>`}`;
}

/** `control` bends the line, and the head points away from it. */
function arrow(from: Point, to: Point, control: Point = from): Markup {
  const degrees = Math.round((Math.atan2(to.y - control.y, to.x - control.x) * 180) / Math.PI);
  return html`<path d="M${from.x} ${from.y}Q${control.x} ${control.y} ${to.x} ${to.y}"/>
    <path class="tip" d="M0 0l-9 -4v8z" transform="translate(${to.x} ${to.y}) rotate(${degrees})"/>`;
}

function arrowBetween(from: Point, to: Point): Markup {
  const side = (to.x < from.x ? -BOX_WIDTH : BOX_WIDTH) / 2;
  const start = { x: from.x + side, y: from.y + 6 };
  if (to.x !== from.x) return arrow(start, { x: to.x - side, y: to.y - 6 });
  return arrow(start, { x: start.x, y: to.y - 6 }, { x: start.x + 36, y: (from.y + to.y) / 2 });
}

/** `shown` has the positions of the steps to draw, ascending. */
export function sequenceDiagram({ initial, steps, loop, omitted = 0 }: Witness, shown: readonly number[]): Markup {
  const rowOf = new Map(shown.map((at, row) => [at, row]));
  const left = untaken(steps).filter(({ at }) => rowOf.has(at));
  const busy = new Set([...shown.map((at) => steps[at].instance), ...left.map(({ send }) => send.to)]);
  const all = instancesIn(initial).map(([name]) => name);
  const lifelines = [
    ...all.filter((name) => all.length <= IDLE_LIFELINES_MAX || busy.has(name)),
    ...(busy.has(null) ? ['none'] : []),
  ];
  const point = (instance: unknown, row: number): Point => ({
    x: MARGIN + COLUMN * (lifelines.indexOf(String(instance ?? 'none')) + 0.5),
    y: ROW * (row + 0.5),
  });
  const [width, height] = [MARGIN + COLUMN * lifelines.length, ROW * (shown.length + left.length) + 8];
  const fromStep = (at: number, to: Point): Markup => {
    const row = rowOf.get(at);
    return row === undefined
      ? arrow({ x: to.x - COLUMN / 2, y: to.y - ROW / 2 }, { x: to.x - BOX_WIDTH / 2, y: to.y - 6 })
      : arrowBetween(point(steps[at].instance, row), to);
  };

  const [arrows, boxes]: Content[][] = [[], []];
  for (const [row, at] of shown.entries()) {
    const step = steps[at];
    const to = point(step.instance, row);
    const isInput = step.sentAt === undefined;
    const line = isInput
      ? arrow({ x: MARGIN - 12, y: to.y }, { x: to.x - BOX_WIDTH / 2, y: to.y })
      : fromStep(step.sentAt ?? -1, to);
    arrows.push(html`<g class="arrow ${isInput ? 'input' : 'message'}" data-step="${row + 1}">${line}</g>`);
    const detail = step.stepKind === 'accepted' ? showFields(step.data) : outcomesOf(step)[0];
    const tip = `${step.text.offer}: ${outcomesOf(step).join(', ')}`;
    boxes.push(html`<g class="event ${step.stepKind}" data-step="${row + 1}">
      <text class="number" x="${MARGIN - 20}" y="${to.y + 4}">${showNumber(omitted + at + 1)}</text>${box(to, step.action, detail, tip)}</g>`);
  }
  for (const [extra, { at, send }] of left.entries()) {
    const to = point(send.to, shown.length + extra);
    arrows.push(html`<g class="arrow untaken">${fromStep(at, to)}</g>`);
    boxes.push(
      html`<g class="event untaken">${box(to, send.action, send.to === null ? 'lost' : 'in transit', `${send.action}(${showFields(send.data)})`)}</g>`,
    );
  }
  const heads = lifelines.map(
    (name) =>
      html`<g><title>${name}</title><text x="${point(name, 0).x}" y="21">${fitted(name, DETAIL_COLUMNS)}</text></g>`,
  );
  const lines = lifelines.map((name) => html`<path class="lifeline" d="M${point(name, 0).x} 0V${height}"/>`);
  const sheet = (kind: string, tall: number, content: Content): Markup =>
    html`<svg class="${kind}" width="${width}" height="${tall}" viewBox="0 0 ${width} ${tall}">${content}</svg>`;
  const loopRow = rowOf.get(loop ?? -1);
  const frame =
    loopRow !== undefined &&
    html`<g class="loop"><rect x="2" y="${ROW * loopRow + 1}" width="${width - 4}" height="${ROW * (shown.length - loopRow)}" rx="6"/>
      <text x="8" y="${ROW * loopRow + 13}">loop</text></g>`;
  const label = `Sequence diagram of ${showCount(shown.length, 'step')}. The list below it tells the same in words.`;
  return html`<div class="sequence${lifelines.length <= FITTED_LIFELINES_MAX && ' fitted'}" tabindex="0" role="img" aria-label="${label}">
    ${sheet('heads', HEAD, heads)}${sheet('body', height, [frame, lines, arrows, boxes])}</div>
    <p class="aside">Time runs down. A level arrow is an input from outside; a slanted one is a message, from the step that sent it.</p>`;
}
