// One shape for every diagnostic: what is wrong, where, how to get there, and what to do.
import { type Code, clipped, type Diagnostic, type Verdict, verdictOf } from '@poly-lang/core';
import { type Paint, type Style, widthOf } from './terminal.ts';
import { renderWitness } from './witness.ts';

export const VERDICT_STYLES: Readonly<Record<Verdict, Style>> = {
  REFUSED: 'red',
  FINDINGS: 'red',
  INCONCLUSIVE: 'yellow',
  UNDERPOWERED: 'yellow',
  CLEAN: 'green',
};

export const LAST_STEP_NOTES: Readonly<Partial<Record<Code, string>>> = {
  PL2501: 'they differ here',
  PL3001: 'false here',
  PL3002: 'this step',
  PL3003: 'this step',
  PL3102: 'outside the type',
  PL3201: 'stuck here',
  PL3901: 'outside the domain',
  PL4001: 'breaks the rule',
  PL4002: 'second time',
  PL5301: 'one message too many',
  PL5401: 'false here',
  PL5402: 'stuck here',
  PL5404: 'sent to none',
  PL5408: "outside the receiver's domain",
  PL6503: 'forbidden, and not denied',
  PL5409: 'an answer that comes after this is lost',
};

const [EXCERPT_LINES_MAX, BEFORE_MAX, AFTER_MAX] = [4, 80, 160];

/** A static error is underlined. A finding is about a whole declaration, which is shown as it stands. */
function excerpt(
  { code, line, column, endLine, endColumn }: Diagnostic,
  source: readonly string[],
  paint: Paint,
): string[] {
  const lines = source.slice(line - 1, Math.min(endLine, line + EXCERPT_LINES_MAX - 1));
  const characters = [...(lines[0] ?? '').replaceAll('\t', ' ')];
  const lead = characters
    .slice(0, column - 1)
    .join('')
    .trimStart();
  const before = lead.length > BEFORE_MAX ? `…${[...lead].slice(-BEFORE_MAX / 2).join('')}` : lead;
  const after = clipped(
    characters
      .slice(column - 1)
      .join('')
      .trimEnd(),
    AFTER_MAX,
  );
  if (before + after === '') return [];
  if (verdictOf(code) !== 'REFUSED' || code === 'PL2501') {
    const rest = lines.slice(1).map((each) => `  ${clipped(each.replaceAll('\t', ' ').trim(), AFTER_MAX)}`);
    return [before + after, ...rest].map((each) => paint(each));
  }
  const marked = endLine === line ? [...after].slice(0, endColumn - column).join('') : after;
  return [paint(before + after), ' '.repeat(widthOf(before)) + paint('^'.repeat(Math.max(1, widthOf(marked))), 'red')];
}

export function renderDiagnostic(diagnostic: Diagnostic, source: readonly string[], paint: Paint): string {
  const { code, message, file, line, column, witness, hint } = diagnostic;
  const body = [
    `${paint('┌', 'faint')} ${paint(`${file}:${line}:${column}`)}`,
    ...excerpt(diagnostic, source, paint).map((each) => `${paint('│', 'faint')} ${each}`),
    ...(witness ? ['', ...renderWitness(witness, LAST_STEP_NOTES[code], paint), ''] : []),
    ...(hint ? [`${paint('hint:', 'cyan')} ${paint(hint)}`] : []),
  ];
  const title = `${paint(code, VERDICT_STYLES[verdictOf(code)])} ${paint(message, 'bold')}`;
  return [title, ...body.map((each) => each && `  ${each}`)].join('\n');
}
