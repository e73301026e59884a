import { resolve } from 'node:path';
import { audit, auditText, jsonText, sarifOf } from '@poly-lang/audit';
import { EXIT_CODES, Failure, UsageError } from '@poly-lang/core';
import { missingResult, pathOption } from './audit-options.ts';
import type { Runner } from './command.ts';
import { withoutInlining } from './optimizer.ts';

const CLASHES = [
  ['sarif', 'json'],
  ['sarif', 'print-missing'],
  ['lock-only', 'print-missing'],
  ['baseline', 'write-baseline'],
  ['write-baseline', 'print-missing'],
] as const;

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color, onProgress } = invocation;
  const clash = CLASHES.find((names) => names.every((name) => options[name] !== undefined));
  if (clash) throw new UsageError(`\`--${clash[0]}\` and \`--${clash[1]}\` cannot be used together; choose one.`);
  const report = await withoutInlining(() =>
    audit(resolve(cwd, operands[0] ?? '.'), {
      lockOnly: options['lock-only'] === true,
      tarballs: pathOption(invocation, 'tarballs'),
      baseline: pathOption(invocation, 'baseline'),
      writeBaseline: pathOption(invocation, 'write-baseline'),
      onProgress,
    }),
  );
  if (options['print-missing']) {
    const [first] = report.findings;
    if (report.verdict === 'REFUSED') throw new Failure(`${first.path} ${first.message}. ${first.fix}`);
    return missingResult(report);
  }
  const text = (): string => (options.sarif ? jsonText(sarifOf(report)) : auditText(report, color));
  return { exitCode: EXIT_CODES[report.verdict], json: report, text };
};
