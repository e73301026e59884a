// A result as a person reads it. Long lists are cut here; the files and `--json` have them whole.
import { printable, showCount, showNumber } from '@poly-lang/core';
import { moreLines, paragraphs, shellWord, tableLines, verdictLine } from '@poly-lang/pins/text';
import type { Comparison, MinedMachine, MinedRule, MineResult } from './result.ts';
import { actionName, loosely, quoted, RULE_KINDS } from './shared/index.ts';

const SHOWN = { rulesOfAKind: 15, departures: 15, cases: 3, skipped: 10, expected: 6 } as const;

function firstOf(names: readonly string[], count: number): string {
  const rest = names.length - count;
  return names.slice(0, count).map(quoted).join(', ') + (rest > 0 ? ` and ${showNumber(rest)} more` : '');
}

function logLines({ cases, events, activities, columns, notes, skipped }: MineResult): string[] {
  const used = Object.entries(columns).flatMap(([role, name]) => (name === null ? [] : [`${role}: ${name}`]));
  return [
    `${showCount(cases, 'case')}, ${showCount(events, 'event')}, ${showCount(activities, 'activity', 'activities')}`,
    ...(used.length > 0 ? [`  ${used.join('; ')}`] : []),
    ...notes.map((note) => `  note: ${note}`),
    ...skipped.slice(0, SHOWN.skipped).map(({ line, reason }) => `  skipped: line ${line}: ${reason}`),
    ...moreLines(skipped.length - SHOWN.skipped, 'skipped'),
  ].map(printable);
}

function ruleLines({ rules, dropped, droppedCount }: MineResult): string[] {
  if (rules.length + droppedCount === 0) return [];
  const shown = RULE_KINDS.flatMap((kind) => rules.filter((rule) => rule.kind === kind).slice(0, SHOWN.rulesOfAKind));
  const rowOf = ({ text, support, confidence, brokenBy, property }: MinedRule): string[] => [
    showNumber(support).padStart(7),
    `≥ ${(Math.floor(confidence * 1000) / 1000).toFixed(3)}`,
    `${property === null ? '*' : ' '} ${text}${brokenBy.length > 0 ? `   broken by ${firstOf(brokenBy, SHOWN.cases)}` : ''}`,
  ];
  return [
    `${showCount(rules.length, 'rule')}${droppedCount > 0 ? `, without ${showNumber(droppedCount)} that are implied, unproven or down to chance` : ''}`,
    ...(rules.length > 0 ? tableLines([['support', 'confidence', '  rule'], ...shown.map(rowOf)], '  ') : []),
    ...moreLines(rules.length - shown.length, 'rules'),
    ...(shown.some(({ property }) => property === null)
      ? ['  * not a property of the program; --json and rules.json say why']
      : []),
    ...(dropped.some(({ reason }) => reason === 'unproven')
      ? ['  An unproven rule needs a longer log or a lower --confidence; --json lists them under `dropped`']
      : []),
  ];
}

function departureLines({ departures, undecided }: Comparison, { exceptions }: MineResult): string[] {
  const byCase = new Map(exceptions.map((each) => [each.case, each.departure]));
  const lines = departures.slice(0, SHOWN.departures).flatMap(({ activity, reason, at, expected, cases }) => {
    const where = Object.entries(at).map(
      ([field, value]) => ` when ${field} is ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    );
    const examples = cases
      .slice(0, SHOWN.cases)
      .map((id) => `${quoted(id)} (step ${byCase.get(id)?.step}, line ${byCase.get(id)?.line})`);
    const isOffered = expected.some((action) => loosely(action) === loosely(actionName(activity)));
    return [
      `  ${showCount(cases.length, 'case')}: ${quoted(activity)}${where.join('')} is refused: ${reason}`,
      `    ${examples.join(', ')}${cases.length > SHOWN.cases ? ', …' : ''}`,
      `    the program accepts ${expected.length > 0 ? firstOf(expected, SHOWN.expected) : 'nothing'} there${isOffered ? `, but not ${quoted(activity)} with these values` : ''}`,
      ...(reason === 'outside-check-domain'
        ? ['    a value is not among those that its `check` lists; list it, or mark them `disclosed`']
        : []),
    ];
  });
  const open =
    undecided.length > 0
      ? [`  too many values are missing to decide ${firstOf(undecided, SHOWN.cases)}; add their columns`]
      : [];
  return [...lines, ...moreLines(departures.length - SHOWN.departures, 'ways'), ...open].map(printable);
}

function machineLines(machine: MinedMachine, { cases, rules, exceptions }: MineResult): string[] {
  const { name, phases, states, fitness, heldOut, precision, precisionAllPrefixes, learntFrom, replayed } = machine;
  const properties = rules.filter(({ property }) => property !== null).length;
  const refused = exceptions.flatMap((each) => (each.departure ? [each.case] : []));
  const rows = [
    [
      'learnt from',
      `${showNumber(learntFrom)} of ${showCount(cases, 'case')}${learntFrom < cases ? '; the others break a rule' : ''}`,
    ],
    ['replays', `${showNumber(replayed)}${refused.length > 0 ? `, and not ${firstOf(refused, SHOWN.cases)}` : ''}`],
    ['fitness', `${fitness.toFixed(3)} on ${showCount(heldOut, 'held-out case')}`],
    [
      'precision',
      `${precision.toFixed(3)} by escaping edges (${precisionAllPrefixes.toFixed(3)} with rare prefixes too)`,
    ],
  ];
  const title = `${name}: ${showCount(phases, 'phase')}, ${showCount(states, 'state')}, ${showCount(properties, 'property', 'properties')}`;
  return [title, ...tableLines(rows, '  ')];
}

function meaningOf({ verdict, cases, casesNeeded, against, machine }: MineResult): string {
  if (against && cases > 0) {
    if (verdict === 'CLEAN') return `${against.name} replays every case`;
    const [count, what] =
      verdict === 'FINDINGS'
        ? [against.departed, 'departed from']
        : [against.undecided.length, 'could not be compared with'];
    return `${showNumber(count)} of ${showCount(cases, 'case')} ${what} ${against.name}`;
  }
  if (verdict === 'UNDERPOWERED')
    return against
      ? 'the log has no events'
      : `${showCount(cases, 'case')}, and it takes ${showNumber(casesNeeded)} to learn from. Mine a longer log`;
  if (!machine) return 'the program has errors, which `poly check` explains';
  return verdict === 'CLEAN'
    ? 'the mined program keeps all its properties'
    : 'the mined program did not pass its check';
}

function nextLines({ files, machine }: MineResult): string[] {
  if (files.length === 0)
    return machine ? ['Nothing was written. Pass `--out FOLDER` to keep the program and the rules.'] : [];
  return [
    `Wrote ${files.join(', ')}`,
    ...(machine ? [`Read the program, edit it, and run: poly check ${shellWord(files[0])}`] : []),
  ].map(printable);
}

export function renderMine(result: MineResult, color: boolean): string {
  const { machine, against, diagnostics } = result;
  return paragraphs(
    logLines(result),
    machine ? ruleLines(result) : [],
    machine ? machineLines(machine, result) : [],
    against
      ? [
          printable(`${against.name} (${against.file})`),
          `  replays ${showCount(against.replayed, 'case')}`,
          ...departureLines(against, result),
        ]
      : [],
    diagnostics.map(({ file, line, column, code, message }) =>
      printable(`${file}:${line}:${column}: ${code} ${message}`),
    ),
    nextLines(result),
    [verdictLine(result.verdict, meaningOf(result), color)],
  );
}
