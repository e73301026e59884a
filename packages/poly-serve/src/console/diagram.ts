// A machine's states in one column. Under each are the actions that leave it, a row for each arrow, and all arrows to one
// state share a lane at the right. So no label ever meets another, and the whole fits a phone.
import { clipped, type DiagramEdge, type DiagramNode, showCount } from '@poly-lang/core';
import { widthOf } from '@poly-lang/report';
import { captionOf, type Panel } from '@poly-lang/report/diagram';
import { type Content, html, type Markup } from '@poly-lang/report/markup';
import { visible } from '../words/visible.ts';
import { code, exact } from './text.ts';

const [NODES_MAX, ARROWS_PER_NODE_MAX, LABEL_LENGTH_MAX] = [9, 5, 30];
const [LETTER_PX, BOX_PX, ROW_PX, GAP_PX, LANE_PX, LEFT_PX, BEND_PX] = [7.9, 32, 22, 14, 14, 22, 6];

interface Row {
  readonly text: string;
  readonly y: number;
  /** The node that its arrow leads to, if it has one. */
  readonly to?: number;
}

interface Box {
  readonly node: number;
  readonly y: number;
  readonly rows: readonly Row[];
}

/** Where it can go next comes before where it can have come from. */
function nearest({ nodes, edges }: Panel, current: number): number[] {
  if (nodes.length <= NODES_MAX) return [...nodes.keys()];
  const found = new Set([current]);
  for (const node of found) {
    if (found.size >= NODES_MAX) break;
    for (const { from, to } of edges) if (from === node) found.add(to);
    for (const { from, to } of edges) if (to === node) found.add(from);
  }
  for (const node of nodes.keys()) found.add(node);
  return [...found].slice(0, NODES_MAX).sort((a, b) => a - b);
}

function rowsUnder(node: number, { edges }: Panel, shown: readonly number[]): Omit<Row, 'y'>[] {
  const leaving = edges.filter(({ from }) => from === node);
  const drawn = leaving.filter(({ to }) => shown.includes(to)).slice(0, ARROWS_PER_NODE_MAX);
  const rowOf = ({ to, actions }: DiagramEdge): Omit<Row, 'y'> =>
    to === node ? { text: `↺ ${actions.join(', ')}` } : { text: actions.join(', '), to };
  const hidden = leaving.length - drawn.length;
  return [...drawn.map(rowOf), ...(hidden > 0 ? [{ text: `… ${showCount(hidden, 'more arrow')}` }] : [])];
}

/** The shortest are innermost, and those that do not overlap share a place. */
function lanesOf(boxes: readonly Box[]): Map<number, number> {
  const spans = boxes.map(({ node, y }) => {
    const ys = [
      y + BOX_PX / 2,
      ...boxes.flatMap(({ rows }) => rows.filter(({ to }) => to === node).map((row) => row.y)),
    ];
    return { node, top: Math.min(...ys), bottom: Math.max(...ys), lane: -1 };
  });
  for (const span of spans.sort((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const taken = spans.filter(({ top, bottom }) => top <= span.bottom && span.top <= bottom).map(({ lane }) => lane);
    span.lane = [...spans.keys()].find((lane) => !taken.includes(lane)) ?? 0;
  }
  return new Map(spans.map(({ node, lane }) => [node, lane]));
}

const short = (text: string): string => clipped(visible(text), LABEL_LENGTH_MAX);
const pixelsOf = (text: string): number => Math.ceil(widthOf(short(text)) * LETTER_PX);
const nameOf = ({ label }: DiagramNode): string => label ?? '… other values';

const label = (text: string, x: number, y: number): Markup =>
  html`<text x="${x}" y="${y + 4}">${short(text)}${short(text) !== text && html`<title>${visible(text)}</title>`}</text>`;

function picture(panel: Panel, shown: readonly number[], current: number): Markup {
  let height = 4;
  const boxes = shown.map((node): Box => {
    const y = height;
    const rows = rowsUnder(node, panel, shown).map((row, at) => ({ ...row, y: y + BOX_PX + (at + 0.75) * ROW_PX }));
    height += BOX_PX + rows.length * ROW_PX + GAP_PX;
    return { node, y, rows };
  });
  const texts = boxes.flatMap(({ node, rows }) => [nameOf(panel.nodes[node]), ...rows.map(({ text }) => text)]);
  const right = LEFT_PX + Math.max(110, ...texts.map(pixelsOf)) + 44;
  const lanes = lanesOf(boxes);
  const laneX = (lane: number): number => right + 24 + lane * LANE_PX;

  function row({ text, y, to }: Row, top: number): Markup {
    const stem = `M${LEFT_PX + 14} ${top + BOX_PX}V${y - BEND_PX}q0 ${BEND_PX} ${BEND_PX} ${BEND_PX}h4`;
    const words = label(text, LEFT_PX + 28, y);
    const target = boxes.find(({ node }) => node === to);
    if (!target) return html`<path d="${stem}"/>${words}`;
    const [x, end] = [laneX(lanes.get(target.node) ?? 0), target.y + BOX_PX / 2];
    const bend = end > y ? BEND_PX : -BEND_PX;
    const line = `M${LEFT_PX + 33 + pixelsOf(text)} ${y}H${x - BEND_PX}q${BEND_PX} 0 ${BEND_PX} ${bend}V${end - bend}q0 ${bend} ${-BEND_PX} ${bend}H${right + 9}`;
    return html`<path d="${stem}${line}"/><path class="tip" d="M${right + 1} ${end}l9 -4.5v9z"/>${words}`;
  }

  function box({ node, y, rows }: Box): Markup {
    const { initial, terminal } = panel.nodes[node];
    const [width, middle] = [right - LEFT_PX, y + BOX_PX / 2];
    return html`<g class="${node === current ? 'node current' : 'node'}"><g class="leaving">${rows.map((each) => row(each, y))}</g>
      <g class="box"><rect x="${LEFT_PX}" y="${y}" width="${width}" height="${BOX_PX}" rx="9"/>
      ${terminal && html`<rect x="${LEFT_PX + 3}" y="${y + 3}" width="${width - 6}" height="${BOX_PX - 6}" rx="6"/>`}
      ${label(nameOf(panel.nodes[node]), LEFT_PX + 12, middle)}</g>
      ${initial && html`<circle cx="5" cy="${middle}" r="4"/><path d="M5 ${middle}H${LEFT_PX}"/>`}</g>`;
  }

  const width = laneX(Math.max(...lanes.values())) + 4;
  // The current one is drawn last, so that its arrows lie over those that share their lanes.
  const order = boxes.toSorted((a, b) => Number(a.node === current) - Number(b.node === current));
  return html`<svg class="diagram" aria-hidden="true" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${order.map(box)}</svg>`;
}

/** The same in words, whole, for a screen reader and for labels that were cut short. */
function nextSteps({ nodes, edges }: Panel, current: number): Content {
  const items = edges
    .filter(({ from }) => from === current)
    .map(({ to, actions }) => html`<li>${code(actions.join(', '))} to ${code(nameOf(nodes[to]))}</li>`);
  return items.length > 0 && html`<details><summary>Where it can go next</summary><ul>${items}</ul></details>`;
}

/** `now` is the label of the current state, which the search may never have met. */
export function diagram(found: Panel, now: string): Markup {
  const known = found.nodes.findIndex((node) => node.label === now);
  const current = known < 0 ? found.nodes.length : known;
  const panel =
    known < 0 ? { ...found, nodes: [...found.nodes, { label: now, initial: false, terminal: false }] } : found;
  const shown = nearest(panel, current);
  // What follows the semicolon is an option or a command of the terminal's.
  const caveats = panel.caveats.map((caveat) => caveat.split(';')[0]);
  return html`<p>Now at <b>${code(clipped(now, 200))}</b></p>${picture(panel, shown, current)}
    <p class="aside">${exact(captionOf({ ...panel, caveats }))}. A dot marks the start, and a double border where it may finish.
    ${shown.length < panel.nodes.length && ` Only the ${shown.length} nearest values are drawn.`}
    ${known < 0 && ' The current value is not among those that were told apart, so it has no arrows.'}</p>${nextSteps(panel, current)}`;
}
