import { clipped, printable, showCount, showNumber } from '@poly-lang/core';
import { moreLines, paragraphs, shellWord, tableLines, verdictLine } from '@poly-lang/pins/text';
import type { AuditReport } from '../audit.ts';
import { CAUSES } from '../codes.ts';
import { groupBy } from '../collections.ts';
import type { Finding } from '../finding.ts';
import { labelOf } from '../locks/model.ts';

const FINDINGS_SHOWN_MAX = 5;
const ROWS_SHOWN_MAX = 12;
const LINE_LENGTH_MAX = 300;

const line = (text: string): string => printable(clipped(text, LINE_LENGTH_MAX));

const subjectOf = (finding: Finding): string =>
  finding.package === undefined ? '' : labelOf({ name: finding.package, version: finding.version ?? '' });

/** A finding about a pin is told of its package, and one about a file of that file. */
export function sentenceOf(finding: Finding): string {
  const { path, line: lineNumber, message } = finding;
  const subject = subjectOf(finding);
  if (subject === '') return `${path} ${message}`;
  const isOfFile = /(^|\/)(node_modules|vendor)\//.test(path) || finding.code === 'patch-mismatch';
  return isOfFile
    ? `${path} (${subject}) ${message}`
    : `${subject} ${message} (${path}${lineNumber ? `:${lineNumber}` : ''})`;
}

export const cappedTable = (rows: readonly (readonly string[])[], max = ROWS_SHOWN_MAX): string[] => [
  ...tableLines(
    rows.slice(0, max).map((row) => row.map(line)),
    '  ',
  ),
  ...moreLines(rows.length - max),
];

function causeLines(findings: AuditReport['findings']): string[] {
  const [{ code }] = findings;
  // One of each package first, so that many files of one do not hide the others.
  const bySubject = [...groupBy(findings, subjectOf).values()];
  const inTurn = [...bySubject.map(([first]) => first), ...bySubject.flatMap((each) => each.slice(1))];
  const shown = new Set(inTurn.slice(0, FINDINGS_SHOWN_MAX));
  const showsHash = code === 'script-output' || code === 'package-unhashed';
  const spread =
    bySubject.length > 1 && bySubject.length < findings.length ? ` in ${showCount(bySubject.length, 'package')}` : '';
  return [
    `${code}: ${CAUSES[code].title} (${showNumber(findings.length)}${spread})`,
    ...findings
      .filter((finding) => shown.has(finding))
      .flatMap((finding) => [
        line(`  ${sentenceOf(finding)}`),
        ...(finding.neededBy?.length ? [line(`    needed by ${finding.neededBy.join(' > ')}`)] : []),
        ...(showsHash && finding.hash ? [line(`    hash ${finding.hash}`)] : []),
      ]),
    ...moreLines(findings.length - shown.size),
    ...[...new Set(findings.map(({ fix }) => `  fix: ${fix}`))],
  ];
}

function meaningOf({ verdict, lockOnly, files, compared, findings, baseline, excepted, notRead }: AuditReport): string {
  const count = findings.filter((finding) => finding.verdict === verdict).length;
  const open = verdict === 'FINDINGS' ? findings.length - count : 0;
  const pins = showCount(
    files.reduce((sum, file) => sum + file.pins, 0),
    'pin',
  );
  const installed = `${compared.files > 0 ? `${showCount(compared.files, 'file')} of ` : ''}${showCount(compared.packages, 'package')}`;
  const heads = {
    CLEAN: compared.packages > 0 ? `${pins} checked, and ${installed} compared with their archives` : `${pins} checked`,
    FINDINGS: `${showCount(count, baseline ? 'new finding' : 'finding')}${open > 0 ? `, and ${showNumber(open)} more not settled` : ''}`,
    INCONCLUSIVE: `${showCount(count, 'thing')} could not be settled`,
    UNDERPOWERED: '',
    REFUSED: `${showCount(count, 'file')} cannot be used`,
  };
  const sentences = [
    heads[verdict],
    ...(lockOnly ? ['Only the pins were checked (--lock-only): no archive and no installed file'] : []),
    ...(baseline
      ? [`${showNumber(baseline.known)} known ${baseline.written ? 'and written to' : 'from'} the baseline`]
      : []),
    ...(baseline?.gone && !lockOnly ? [`${showNumber(baseline.gone)} in the baseline no longer found`] : []),
    ...(excepted.length > 0 ? [`${showNumber(excepted.length)} covered by exceptions`] : []),
    ...(notRead.length > 0 ? [`Not read: ${[...new Set(notRead.map(({ kind }) => kind))].join(', ')}`] : []),
  ];
  return `${sentences.join('. ')}.`;
}

export function auditText(report: AuditReport, color: boolean): string {
  const section = (title: string, rows: readonly (readonly string[])[]): string[] =>
    rows.length > 0 ? [title, ...cappedTable(rows)] : [];
  const unverified = [...groupBy(report.notVerified, ({ reason }) => reason)].map(([reason, [first, ...others]]) => [
    `${first.path}${others.length > 0 ? ` and ${showNumber(others.length)} more` : ''}`,
    reason,
  ]);
  return paragraphs(
    section(
      'Read',
      report.files.map(({ path, kind, pins }) => [path, kind, showCount(pins, 'pin')]),
    ),
    section(
      'Not read: Poly cannot read these kinds',
      report.notRead.map(({ path, kind }) => [path, kind]),
    ),
    section(
      'Install scripts',
      report.installScripts.map((each) => [
        labelOf({ name: each.package, version: each.version }),
        each.scripts.join('; '),
      ]),
    ),
    section('Not verified', unverified),
    section(
      'Notes',
      report.notes.map((note) => [note]),
    ),
    ...[...groupBy(report.findings, ({ code }) => code).values()].map(causeLines),
    [verdictLine(report.verdict, meaningOf(report), color)],
  );
}

/** One word a line, as `xargs` reads them. */
export const missingText = ({ missing }: Pick<AuditReport, 'missing'>): string => missing.map(shellWord).join('\n');
