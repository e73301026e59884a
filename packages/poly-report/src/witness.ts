import { showCount, showNumber, type Witness, type WitnessStep } from '@poly-lang/core';
import { clipped, type Paint, padding, widthOf } from './terminal.ts';

/** A longer witness loses its middle here. `--json` has it all. */
const [HEAD_STEPS, TAIL_STEPS] = [40, 60];
const CELL_LENGTH_MAX = 400;
/** One long cell should not push all the others right. */
const ALIGNED_WIDTH_MAX = 48;

function cellsOf({ text, stepKind, rejectReason }: WitnessStep): string[] {
  const refusal = stepKind === 'rejected' ? `rejected ${JSON.stringify(rejectReason)}` : 'unhandled';
  const outcome = stepKind === 'accepted' ? text.changes.join(', ') || 'no change' : refusal;
  return [text.offer, outcome, text.intents.join(', ')].map((cell) => clipped(cell, CELL_LENGTH_MAX));
}

/** `lastNote` marks the step that does the harm. */
export function renderWitness(witness: Witness, lastNote: string | undefined, paint: Paint): string[] {
  const { steps, loop, omitted = 0, delivery = [] } = witness;
  const shown = steps.flatMap((step, at) =>
    at < HEAD_STEPS || at >= steps.length - TAIL_STEPS || at === loop ? [{ step, at, cells: cellsOf(step) }] : [],
  );
  const widths = [0, 1].map((column) =>
    Math.max(5, ...shown.map(({ cells }) => widthOf(cells[column])).filter((width) => width <= ALIGNED_WIDTH_MAX)),
  );
  const numberWidth = showNumber(omitted + steps.length).length;
  const aside = (text: string): string => `${' '.repeat(numberWidth)}  ${paint(text, 'faint')}`;

  const start = omitted > 0 ? `after ${showCount(omitted, 'step')}` : 'start';
  const lines = [
    aside(`${start}${padding(start, widths[0])}   ${clipped(witness.initialText, CELL_LENGTH_MAX)}`.trimEnd()),
  ];
  for (const [position, { step, at, cells }] of shown.entries()) {
    const skipped = at - (shown[position - 1]?.at ?? -1) - 1;
    if (skipped > 0) lines.push(aside(`… ${showCount(skipped, 'more step')}; --json shows them`));
    if (at === loop) lines.push(aside('then, again and again:'));
    const notes = [step.unsolicited && 'nothing asked for this', at === steps.length - 1 && lastNote].filter(Boolean);
    const row = [
      paint(cells[0], 'bold') + padding(cells[0], widths[0]),
      paint(cells[1]) + padding(cells[1], widths[1]),
      paint(cells[2], 'cyan'),
      paint(notes.length > 0 ? `← ${notes.join('; ')}` : '', 'yellow'),
    ];
    lines.push(`${showNumber(omitted + at + 1).padStart(numberWidth)}  ${row.filter(Boolean).join('   ')}`.trimEnd());
  }
  if (loop === steps.length) lines.push(aside('then nothing more happens'));
  return [...lines, ...delivery.map((event) => aside(`then ${event}`))];
}
