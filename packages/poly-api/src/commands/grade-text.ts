import type { Catch, GradedFile, GradeResult, Mutant, Share } from '@poly-lang/check/grade';
import { type Code, clipped, type Source, showCount, showNumber, type WitnessStep } from '@poly-lang/core';
import { paragraphs, tableLines } from '@poly-lang/pins/text';
import { type Paint, painter, renderCheck, renderWitness, VERDICT_STYLES } from '@poly-lang/report';

const LINE_LENGTH_MAX = 400;

const BUILT_IN_NAMES: Readonly<Partial<Record<Code, string>>> = {
  PL3102: 'outside a type',
  PL3201: 'deadlock',
  PL4002: 'idle emit',
  PL5402: 'deadlock',
  PL5404: 'sent to none',
  PL5408: 'message outside a domain',
  PL5409: 'lost completion',
};

function outcomeOf({ stepKind, rejectReason, text }: WitnessStep): string {
  if (stepKind !== 'accepted') return stepKind === 'rejected' ? `rejected ${JSON.stringify(rejectReason)}` : stepKind;
  return clipped(['accepted', text.changes.join(', ') || 'no change', ...text.intents].join('; '), LINE_LENGTH_MAX);
}

const withoutTimers = ({ stepKind, state, intents }: WitnessStep): string =>
  JSON.stringify([stepKind, state, intents.filter(({ intent }) => intent !== 'after' && intent !== 'cancel')]);

const emitsOf = ({ intents }: WitnessStep): string => JSON.stringify(intents.filter(({ intent }) => intent === 'emit'));

/** The form of property that can see how the two steps differ. */
function remedyFor(last: WitnessStep, instead: WitnessStep): string[] {
  if (withoutTimers(last) === withoutTimers(instead))
    return ['Only a timer differs here, and no property can read one.'];
  const step = `step property NAME: action == ${last.action} implies`;
  const hint = (what: string, form: string): string[] => [`hint: say ${what}: \`${form}\``];
  if (last.stepKind !== 'accepted')
    return instead.stepKind === 'accepted' ? hint(`when ${last.action} may be accepted`, `${step} …`) : [];
  if (instead.stepKind !== 'accepted') {
    const reason = JSON.stringify(instead.rejectReason ?? '…');
    return hint(`when ${last.action} may be rejected`, `reject property NAME: rejected(${reason}) implies …`);
  }
  if (emitsOf(last) !== emitsOf(instead)) return hint('which steps emit what', 'step property NAME: (…) == emits(…)');
  const field = Object.keys(last.state).find(
    (name) => JSON.stringify(last.state[name]) !== JSON.stringify(instead.state[name]),
  );
  return field === undefined ? [] : hint(`what becomes of ${field}`, `${step} post.${field} …`);
}

function survivorLines(mutant: Mutant, paint: Paint): string[] {
  const { status, file, line, column, within, description, diff, witness, instead, instance, reason } = mutant;
  const last = witness?.steps.at(-1);
  if (!witness || !last || !instead) return [];
  const side = (sign: string, lines: readonly string[], style: 'red' | 'green'): string[] =>
    lines.map((each) => paint(`${sign} ${clipped(each.replaceAll('\t', '  '), LINE_LENGTH_MAX)}`, style));
  const body = [
    `${paint('┌', 'faint')} ${paint(`${file}:${line}:${column}`)}`,
    ...side('-', diff.removed, 'red'),
    ...side('+', diff.added, 'green'),
    '',
    ...(instance ? [paint(`   as ${instance}`, 'faint')] : []),
    ...renderWitness(witness, 'they differ here', paint),
    '',
    `original: ${paint(outcomeOf(last))}`,
    `mutant:   ${paint(outcomeOf(instead))}`,
    ...remedyFor(last, instead).map((line) => paint(line)),
    ...(reason ? [paint(`Its check cannot tell: ${reason}`)] : []),
  ];
  return [
    `${paint(status, 'yellow')} ${paint(`${within}: ${description}`, 'bold')}`,
    ...body.map((each) => each && `  ${each}`),
  ];
}

const isMissed = ({ status }: Mutant): boolean => status === 'survived' || status === 'strayed';

/** Each as a diff, with the run that tells it from the original. */
const survivorsText = ({ mutants }: GradeResult, color: boolean): string =>
  paragraphs(...mutants.filter(isMissed).map((mutant) => survivorLines(mutant, painter(color))));

function catchersOf(caughtBy: readonly Catch[]): string {
  const properties = caughtBy.flatMap(({ property, code }) =>
    property === null ? [] : [code === 'PL3902' ? `${property} (vacuous)` : property],
  );
  const builtIn = caughtBy.map(({ code }) => (BUILT_IN_NAMES[code] ? `${code} ${BUILT_IN_NAMES[code]}` : code));
  return [...new Set(properties.length > 0 ? properties : builtIn)].join(', ');
}

const isCaughtByProperty = ({ caughtBy }: Mutant): boolean => caughtBy.some(({ property }) => property !== null);

function listLines(title: string, mutants: readonly Mutant[], paint: Paint): string[] {
  const rows = mutants.map(({ line, description, caughtBy, reason }) => [
    `line ${line}`,
    description,
    reason ?? catchersOf(caughtBy),
  ]);
  return rows.length > 0 ? [paint(title, 'bold'), ...tableLines(rows, '  ')] : [];
}

function propertyLines({ properties }: GradeResult, paint: Paint): string[] {
  const titles = properties.map(({ machine, file }) => `${paint(machine, 'bold')} ${paint(`(${file})`, 'faint')}`);
  const rows = properties.map(({ name, caught, caughtAlone }) => [
    name,
    caught === 0
      ? 'catches nothing'
      : `catches ${showNumber(caught)}${caughtAlone > 0 ? `, ${showNumber(caughtAlone)} alone` : ''}`,
  ]);
  return tableLines(rows, '  ').flatMap((row, at) => (titles[at] === titles[at - 1] ? [row] : [titles[at], row]));
}

export const shareText = ({ caught, counted, score }: Share): string =>
  score === null ? 'no mutant' : `${showNumber(caught)} of ${showCount(counted, 'mutant')} caught (${score}%)`;

function summaryLines(result: GradeResult, paint: Paint): string[] {
  const { verdict, min, files, mutants, check } = result;
  const builtIn = mutants.filter((mutant) => mutant.status === 'caught' && !isCaughtByProperty(mutant)).length;
  const settings = Object.entries(check.set ?? {}).map(([name, value]) => `${name}=${value}`);
  const parts = [
    shareText(result),
    ...(builtIn > 0 ? [`${showNumber(builtIn)} only by built-in checks`] : []),
    `minimum ${min}%`,
    ...(settings.length > 0 ? [`with ${settings.join(', ')}`] : []),
  ];
  const row = (file: GradedFile): string[] => [file.file, file.verdict, shareText(file)];
  return [
    ...(files.length > 1 ? tableLines(files.map(row)) : []),
    ...files.flatMap(({ file, reason }) => (reason ? [paint(`${file}: ${reason}.`)] : [])),
    `${paint(verdict, VERDICT_STYLES[verdict])}  ${paint(parts.join(', '))}`,
  ];
}

export function gradeText(result: GradeResult, sources: readonly Source[], color: boolean): string {
  if (result.check.verdict !== 'CLEAN')
    return `Nothing was graded, because the check is not CLEAN.\n\n${renderCheck(result.check, sources, color)}`;
  const paint = painter(color);
  const lists = result.files.flatMap(({ file }) => {
    const own = result.mutants.filter((mutant) => mutant.file === file);
    const having = (status: Mutant['status']): Mutant[] => own.filter((mutant) => mutant.status === status);
    const builtIn = having('caught').filter((mutant) => !isCaughtByProperty(mutant));
    return [
      listLines(`Caught by properties (${file})`, own.filter(isCaughtByProperty), paint),
      listLines(`Caught only by built-in checks (${file})`, builtIn, paint),
      listLines(`Not counted, since they behave the same (${file})`, having('same'), paint),
      listLines(`Not judged (${file})`, having('unknown'), paint),
    ];
  });
  const survivors = survivorsText(result, color);
  return paragraphs(...lists, survivors ? [survivors] : [], propertyLines(result, paint), summaryLines(result, paint));
}

/** For a drafter. The share comes first, since a long report is cut short. */
export function missesText(result: GradeResult): string {
  const [paint, survivors] = [painter(false), survivorsText(result, false)];
  return paragraphs(summaryLines(result, paint), propertyLines(result, paint), survivors ? [survivors] : []);
}
