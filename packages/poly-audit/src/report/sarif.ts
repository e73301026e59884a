// SARIF 2.1.0, as code-scanning services read it.
import { printable } from '@poly-lang/core';
import { sha256Of } from '@poly-lang/pins/files';
import type { AuditReport } from '../audit.ts';
import { CAUSES } from '../codes.ts';
import type { Finding } from '../finding.ts';
import { identityOf } from '../policy/baseline.ts';
import { sentenceOf } from './text.ts';

const levelOf = ({ code }: Pick<Finding, 'code'>): string =>
  CAUSES[code].verdict === 'INCONCLUSIVE' ? 'warning' : 'error';

const uriOf = (path: string): string => printable(path).split('/').map(encodeURIComponent).join('/');

function resultOf(finding: Finding): object {
  const { code, path, line = 1, neededBy, fix = CAUSES[code].fix } = finding;
  const chain = neededBy?.length ? ` Needed by ${neededBy.join(' > ')}.` : '';
  return {
    ruleId: code,
    level: levelOf(finding),
    // Square brackets would make a link of a package's name.
    message: { text: `${printable(`${sentenceOf(finding)}.${chain}`).replace(/[[\]]/g, '\\$&')} ${fix}` },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(path), uriBaseId: '%SRCROOT%' },
          region: { startLine: line },
        },
      },
    ],
    partialFingerprints: { 'polyFinding/v1': sha256Of(`${path} ${identityOf(finding)}`) },
  };
}

export function sarifOf({ verdict, lockOnly, findings, excepted, baseline, notRead }: AuditReport): object {
  const rules = [...new Set([...findings, ...excepted].map(({ code }) => code))].map((code) => ({
    id: code,
    shortDescription: { text: CAUSES[code].title },
    help: { text: CAUSES[code].fix },
    defaultConfiguration: { level: levelOf({ code }) },
  }));
  const suppressed = excepted.map((each) => ({
    ...resultOf(each),
    suppressions: [{ kind: 'external', justification: each.reason }],
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'poly pins audit', rules } },
        invocations: [{ executionSuccessful: verdict !== 'REFUSED' }],
        results: [...findings.map(resultOf), ...suppressed],
        properties: { verdict, lockOnly, baseline, notRead },
      },
    ],
  };
}
