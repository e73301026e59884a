// What `poly pins verify` prints for a person.
import { printable, showCount } from '@poly-lang/core';
import { isFinding, withoutRepeats } from '../problem.ts';
import { fetchLines, paragraphs, problemLines, tableLines, verdictLine } from '../table.ts';
import { engineAdvice } from '../vendor/text.ts';
import type { PartName, PartReport, PinsReport } from './verify.ts';

const CURE_IN_CHECKOUT: Readonly<Partial<Record<PartName, string>>> = {
  release: '`npm run build` makes dist/ afresh.',
  toolchain: 'Restore pins/toolchain.json from git if it was edited. `npm run nix` fetches what it pins.',
  lockfile:
    'Restore package-lock.json from git if it was edited. `npm ci` installs what it pins; delete any other node_modules named above.',
  stdlib: 'If the standard library was changed on purpose, `node tools/run.js pin stdlib` pins it.',
};

function advice({ copy, parts }: PinsReport): string[] {
  const faulty = parts.filter(({ verdict }) => verdict === 'FINDINGS' || verdict === 'REFUSED');
  if (copy === 'release') return faulty.length > 0 ? ['This is not the Poly that was released. Install it again.'] : [];
  return faulty.flatMap(({ name, problems }) => CURE_IN_CHECKOUT[name] ?? engineAdvice(problems));
}

function meaningOf({ verdict, parts, notChecked }: PinsReport, findings: number): string {
  const namesOf = (wanted: string): string =>
    parts.flatMap((part) => (part.verdict === wanted ? [part.name] : [])).join(', ');
  if (verdict === 'REFUSED') return `a record cannot be read, for ${namesOf('REFUSED')}.`;
  if (verdict === 'FINDINGS') return `${showCount(findings, 'difference')} from the pins, in ${namesOf('FINDINGS')}.`;
  if (verdict !== 'CLEAN')
    return `no difference was found, but this could not be checked in full: ${namesOf('INCONCLUSIVE')}.`;
  return `${namesOf('CLEAN')}.${notChecked.length > 0 ? ` Not checked: ${notChecked.join(', ')}.` : ''}`;
}

export function pinsReportText(report: PinsReport, color: boolean): string {
  const problems = withoutRepeats(report.parts.flatMap((part) => part.problems));
  const status = ({ name, verdict }: PartReport): string =>
    verdict === 'INCONCLUSIVE' && report.notChecked.includes(name) ? 'not checked' : verdict;
  return paragraphs(
    [printable(`The ${report.copy} at ${report.root}`)],
    tableLines([['part', 'verdict', 'what'], ...report.parts.map((part) => [part.name, status(part), part.summary])]),
    problemLines(problems),
    [...advice(report), ...fetchLines(report.fetchCommand)],
    [verdictLine(report.verdict, meaningOf(report, problems.filter(isFinding).length), color)],
  );
}
