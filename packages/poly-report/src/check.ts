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
import { renderWitness } from './witness.ts';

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

function showPolicyCounts({ proposals = 0, states, validated }: Checked): string {
  const monitors = states > 1 ? ` in ${showCount(states, 'monitor state')}` : '';
  return `policy, ${showCount(proposals, 'proposal')}${monitors}, ${showCount(validated, 'ruling')} validated`;
}

/** What a property is for, to stand beside it. */
export interface Purpose {
  readonly machine: string;
  readonly name: string;
  readonly purpose: string;
}

function renderProperties(machine: Checked, purposes: readonly Purpose[], paint: Paint): string[] {
  const width = machine.properties.reduce((most, { name }) => Math.max(most, widthOf(name)), 0);
  return machine.properties.flatMap(({ name, status, witness }) => {
    const purpose = purposes.find((each) => each.machine === machine.name && each.name === name)?.purpose;
    const beside = purpose ? `${padding(name, width)}   ${paint(purpose, 'faint')}` : '';
    const path = witness ? renderWitness(witness, 'reached', paint).map((line) => `           ${line}`) : [];
    return [`  ${paint(status.padEnd(7), STATUS_STYLES[status])}  ${paint(name)}${beside}`, ...path];
  });
}

function renderMachine(
  machine: Checked,
  { verdict, checked, assumptions }: CheckResult,
  purposes: readonly Purpose[],
  paint: Paint,
): string {
  const title = `${paint(machine.name, 'bold')} ${paint(`(${machine.file})`, 'faint')}`;
  const counts = checked.length > 1 ? `: ${(machine.kind === 'policy' ? showPolicyCounts : showCounts)(machine)}` : '';
  const { sample, complete, restsOn } = machine;
  const extent = sample
    ? `, sampled by ${showCount(sample.runs, 'run')} with seed ${sample.seed}`
    : complete
      ? ''
      : ', stopped early';
  return [
    `${title}${counts}${paint(extent, 'yellow')}`,
    ...renderProperties(machine, purposes, paint),
    ...assumptions
      .filter((each) => each.machine === machine.name && each.file === machine.file)
      .map(({ code, message }) => `  ${paint('assumes', 'faint')}  ${paint(`${code}: ${message}`)}`),
    ...(verdict === 'CLEAN' ? restsOn : []).map(
      ({ kind, message }) =>
        `  ${paint(kind === 'domain' || kind === 'quantity' ? 'limits ' : 'assumes', 'faint')}  ${paint(message)}`,
    ),
  ].join('\n');
}

function renderVerdict({ verdict, diagnostics, checked, set = {} }: CheckResult, paint: Paint): string {
  const searched = checked.filter(({ kind }) => kind !== 'policy');
  const total = (key: keyof Counts): number => searched.reduce((sum, machine) => sum + machine[key], 0);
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
  const machines = (checked.length > 1 ? ['machine', 'configuration', 'policy'] : []).flatMap((noun) => {
    const count = checked.filter(({ kind }) => kind === noun).length;
    return count > 0 ? [showCount(count, noun, noun === 'policy' ? 'policies' : undefined)] : [];
  });
  const settings = Object.entries(set).map(([name, value]) => `${name}=${value}`);
  const setting = settings.length > 0 ? `, with ${paint(settings.join(' and '), 'bold')}` : '';
  const caveat =
    verdict === 'UNDERPOWERED' && checked.some(({ sample }) => sample)
      ? '\nThe random runs found nothing, which is no proof.'
      : '';
  return `${paint(verdict, VERDICT_STYLES[verdict])}  ${[...tallies, ...machines, ...(checked.length > 0 ? [counts] : [])].join(', ')}${setting}${caveat}`;
}

export function renderDiagnostics({ diagnostics }: CheckResult, sources: readonly Source[], paint: Paint): string[] {
  const texts = new Map(sources.map(({ file, text }) => [file, text.split(LINE_BREAK)]));
  return diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, texts.get(diagnostic.file) ?? [], paint));
}

export function renderCheck(
  result: CheckResult,
  sources: readonly Source[],
  color: boolean,
  purposes: readonly Purpose[] = [],
): string {
  const paint = painter(color);
  return [
    ...renderDiagnostics(result, sources, paint),
    ...result.checked.map((machine) => renderMachine(machine, result, purposes, paint)),
    renderVerdict(result, paint),
  ].join('\n\n');
}
