import { diff, diffText } from '@poly-lang/audit';
import { EXIT_CODES, Failure } from '@poly-lang/core';
import { missingResult, pathOption } from './audit-options.ts';
import type { Runner } from './command.ts';

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const report = await diff(operands[0], operands[1], { cwd, tarballs: pathOption(invocation, 'tarballs') });
  if (options['print-missing']) {
    const [first] = report.problems;
    if (first) throw new Failure(`${first.path} ${first.message}.`);
    return missingResult(report);
  }
  return { exitCode: EXIT_CODES[report.verdict], json: report, text: () => diffText(report, color) };
};
