import { printable, showCount } from '@poly-lang/core';
import type { NewReport, Seed, Started } from '@poly-lang/new';
import { howToPin } from '@poly-lang/pins/launch';
import { paragraphs, shellWord, tableLines, verdictLine } from '@poly-lang/pins/text';
import { renderCheck } from '@poly-lang/report';
import { shareText } from './grade-text.ts';

export const seedsText = (seeds: readonly Seed[]): string =>
  paragraphs(tableLines(seeds.map(({ name, summary }) => [name, summary])), ['Next: poly new DIR --seed NAME']);

/** Why the project is a seed although it was described. */
export function undraftedLines(seed: string, why: 'named' | 'nearest' | 'unrelated'): string[] {
  const choice = {
    named: 'which you named',
    nearest: 'the nearest to your description',
    unrelated: 'though no seed shares a word with your description (`poly new --list` shows them)',
  };
  return [
    `Nothing was drafted, because no drafter is pinned. This is the ${seed} seed as it stands, ${choice[why]}.`,
    'The verdict below is about the seed, and not about what you described.',
    ...howToPin(),
    'Then draft into a new folder, with the description that is kept in drafting/ as `--from`.',
    'To write it yourself, `poly new DIR` gives one small file to start from, and `poly docs tutorial` shows the way.',
  ];
}

function roundLines({ rounds, keptRound }: NewReport): string[] {
  const rows = rounds.map(({ verdict, codes, objections, score }, at) => {
    const caught = score === null ? '' : `${score}% of mutants caught`;
    const notes = [codes.join(' '), caught, ...objections.map(({ message }) => `not accepted: ${message}`)];
    const kept = at + 1 === keptRound && rounds.length > 1 ? '← kept' : '';
    return [`round ${at + 1}`, verdict ?? 'no program', [...notes, kept].filter(Boolean).join('  ')];
  });
  return tableLines(rows, '  ');
}

/** A leading dash would be read as an option. */
const operand = (path: string): string => printable(shellWord(path.startsWith('-') ? `./${path}` : path));

function nextStep({ verdict, drafted, program, grade }: NewReport, dir: string): string {
  if (program === null) return 'Next: read the transcript, and run the same command again.';
  if (grade && verdict !== 'CLEAN')
    return `Next: add properties to ${printable(program)}. This shows what they miss:\n  poly grade ${operand(dir)}`;
  const unclean = verdict === 'UNDERPOWERED' ? 'add a property to' : 'mend';
  const advice = verdict !== 'CLEAN' ? unclean : drafted ? 'see that the properties say what you meant in' : 'edit';
  return `Next: ${advice} ${printable(program)}, then run\n  poly check ${operand(dir)}`;
}

function gradeLines({ grade }: NewReport): string[] {
  if (!grade) return [];
  const reasons = grade.files.flatMap(({ file, reason }) => (reason ? [printable(`${file}: ${reason}.`)] : []));
  return [`Graded: ${shareText(grade)}, minimum ${grade.min}%.`, ...reasons];
}

export function projectText(
  { report, sources }: Started,
  dir: string,
  preface: readonly string[],
  color: boolean,
): string {
  const { verdict, check, files, transcript, rounds, failure } = report;
  const copied = report.seed ? `from the ${report.seed} seed` : 'a small program to make your own';
  const origin = report.drafted ? `after ${showCount(rounds.length, 'round')}` : copied;
  const written = [
    ...(files.length > 0 ? [`Wrote ${files.join(', ')}, ${origin}.`] : []),
    ...(report.drafted && report.seed ? [`The drafter gave back the ${report.seed} seed, unchanged.`] : []),
    ...(transcript ? [`The transcript is ${transcript}.`] : []),
  ];
  const outcome = check
    ? renderCheck({ ...check, verdict }, sources, color, report.properties)
    : verdictLine(verdict, 'no reply of the drafter held a program.', color);
  return paragraphs(
    preface,
    [...written.map(printable), ...roundLines(report), ...gradeLines(report)],
    failure?.split('\n').map(printable) ?? [],
    [outcome],
    report.objections.map(({ message }) => printable(`The drafter's last draft was not accepted: ${message}`)),
    [nextStep(report, dir)],
  );
}
