import {
  type Checked,
  type CheckResult,
  LINE_BREAK,
  type PropertyStatus,
  type Source,
  showCount,
  verdictOf,
} from '@poly-lang/core';
import { renderDiagnostic, VERDICT_STYLES } from './diagnostic.ts';
import { type Paint, padding, painter, type Style, widthOf } from './terminal.ts';

const STATUS_STYLES: Readonly<Record<PropertyStatus, Style>> = {
  holds: 'green',
  broken: 'red',
  vacuous: 'yellow',
  unknown: 'yellow',
};

type Counts = Pick<Checked, 'states' | 'transitions' | 'validated'>;

function showCounts({ states, transitions, validated }: Counts): string {
  return `${showCount(states, 'state')}, ${showCount(transitions, 'transition')}, ${showCount(validated, 'step')} validated`;
}

/** What a property is for, to stand beside it. */
export interface Purpose {
  readonly machine: string;
  readonly name: string;
  readonly purpose: string;
}

function renderProperties(machine: Checked, purposes: readonly Purpose[], paint: Paint): string[] {
  const width = machine.properties.reduce((most, { name }) => Math.max(most, widthOf(name)), 0);
  return machine.properties.map(({ name, status }) => {
    const purpose = purposes.find((each) => each.machine === machine.name && each.name === name)?.purpose;
    const beside = purpose ? `${padding(name, width)}   ${paint(purpose, 'faint')}` : '';
    return `  ${paint(status.padEnd(7), STATUS_STYLES[status])}  ${paint(name)}${beside}`;
  });
}

function renderMachine(
  machine: Checked,
  { checked, assumptions }: CheckResult,
  purposes: readonly Purpose[],
  paint: Paint,
): string {
  const title = `${paint(machine.name, 'bold')} ${paint(`(${machine.file})`, 'faint')}`;
  const counts = checked.length > 1 ? `: ${showCounts(machine)}` : '';
  return [
    `${title}${counts}${machine.complete ? '' : paint(', stopped early', 'yellow')}`,
    ...renderProperties(machine, purposes, paint),
    ...assumptions
      .filter((each) => each.machine === machine.name && each.file === machine.file)
      .map(({ code, message }) => `  ${paint('assumes', 'faint')}  ${paint(`${code}: ${message}`)}`),
  ].join('\n');
}

function renderVerdict({ verdict, diagnostics, checked }: CheckResult, paint: Paint): string {
  const total = (key: keyof Counts): number => checked.reduce((sum, machine) => sum + machine[key], 0);
  const nouns = [
    ['REFUSED', 'error'],
    ['FINDINGS', 'finding'],
    ['INCONCLUSIVE', 'open question'],
  ] as const;
  const tallies = nouns.flatMap(([kind, noun]) => {
    const count = diagnostics.filter(({ code }) => verdictOf(code) === kind).length;
    return count > 0 ? [showCount(count, noun)] : [];
  });
  const counts = showCounts({
    states: total('states'),
    transitions: total('transitions'),
    validated: total('validated'),
  });
  const machines = checked.length > 1 ? [showCount(checked.length, 'machine')] : [];
  return `${paint(verdict, VERDICT_STYLES[verdict])}  ${[...tallies, ...machines, ...(checked.length > 0 ? [counts] : [])].join(', ')}`;
}

export function renderCheck(
  result: CheckResult,
  sources: readonly Source[],
  color: boolean,
  purposes: readonly Purpose[] = [],
): string {
  const paint = painter(color);
  const texts = new Map(sources.map(({ file, text }) => [file, text.split(LINE_BREAK)]));
  return [
    ...result.diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, texts.get(diagnostic.file) ?? [], paint)),
    ...result.checked.map((machine) => renderMachine(machine, result, purposes, paint)),
    renderVerdict(result, paint),
  ].join('\n\n');
}
