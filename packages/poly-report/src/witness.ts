import { clipped, showCount, showNumber, type Witness, type WitnessStep } from '@poly-lang/core';
import { outcomesOf, UNSOLICITED } from './story.ts';
import { type Paint, padding, type Style, widthOf } from './terminal.ts';

/** A longer witness loses its middle here. `--json` has it all. */
const [HEAD_STEPS, TAIL_STEPS] = [40, 60];
const CELL_LENGTH_MAX = 400;
/** Steps that would make a wider table are stacked, a cell to a line. */
const TABLE_WIDTH_MAX = 100;
const CELL_STYLES: readonly Style[] = ['bold', 'plain', 'cyan'];

/** The offer, what came of it, and its intents. */
function cellsOf(step: WitnessStep): string[] {
  const { offer, intents } = step.text;
  return [offer, outcomesOf(step).join(', '), intents.join(', ')].map((cell) => clipped(cell, CELL_LENGTH_MAX));
}

/** `lastNote` marks the step that does the harm. */
export function renderWitness(witness: Witness, lastNote: string | undefined, paint: Paint): string[] {
  const { steps, loop, omitted = 0, delivery = [] } = witness;
  const isShown = (at: number): boolean => at < HEAD_STEPS || at >= steps.length - TAIL_STEPS || at === loop;
  const shown = steps.flatMap((step, at) => (isShown(at) ? [{ step, at, cells: cellsOf(step) }] : []));
  const widths = [0, 1, 2].map((column) => Math.max(0, ...shown.map(({ cells }) => widthOf(cells[column]))));
  const isTable = widths[0] + widths[1] + widths[2] <= TABLE_WIDTH_MAX;
  const margin = ' '.repeat(showNumber(omitted + steps.length).length + 2);
  const aside = (text: string): string => margin + paint(text, 'faint');

  const start = omitted > 0 ? `after ${showCount(omitted, 'step')}` : 'start';
  const lines = [aside(`${start} { ${clipped(witness.initialText, CELL_LENGTH_MAX)} }`)];
  for (const [position, { step, at, cells }] of shown.entries()) {
    const skipped = at - (shown[position - 1]?.at ?? -1) - 1;
    if (skipped > 0) lines.push(aside(`… ${showCount(skipped, 'more step')}; --json shows them`));
    if (at === loop) lines.push(aside('then, again and again:'));
    const notes = [step.unsolicited && UNSOLICITED, at === steps.length - 1 && lastNote].filter(Boolean);
    const note = notes.length > 0 ? `   ${paint(`← ${notes.join('; ')}`, 'yellow')}` : '';
    const painted = cells.map((cell, column) => paint(cell, CELL_STYLES[column]));
    const aligned = painted.map((cell, column) => cell + padding(cells[column], widths[column]));
    const [first, ...rest] = isTable ? [aligned.join('   ').trimEnd()] : painted.filter(Boolean);
    lines.push(`${showNumber(omitted + at + 1).padStart(margin.length - 2)}  ${first}${note}`);
    for (const cell of rest) lines.push(`${margin}  ${cell}`);
  }
  if (loop === steps.length) lines.push(aside('then nothing more happens'));
  return [...lines, ...delivery.map((event) => aside(`then ${event}`))];
}
