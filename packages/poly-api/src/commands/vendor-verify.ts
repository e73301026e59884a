import { EXIT_CODES } from '@poly-lang/core';
import { projectRoot, vendorReportText, verifyVendor } from '@poly-lang/pins/vendor';
import type { Runner } from './command.ts';
import { givenSources } from './tarball-sources.ts';

export const run: Runner = async (invocation) => {
  const { operands, cwd, color } = invocation;
  const report = await verifyVendor(projectRoot(cwd), { engines: operands, from: givenSources(invocation) });
  return { exitCode: EXIT_CODES[report.verdict], json: report, text: () => vendorReportText(report, color) };
};
