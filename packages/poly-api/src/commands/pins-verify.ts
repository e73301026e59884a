import { EXIT_CODES } from '@poly-lang/core';
import { installRoot, PART_NAMES, pinsReportText, verifyPins } from '@poly-lang/pins';
import { drafterPinFile } from '@poly-lang/pins/launch';
import type { Runner } from './command.ts';
import { givenSources } from './tarball-sources.ts';

export const run: Runner = async (invocation) => {
  const { operands, options, signal, color } = invocation;
  const parts = options.all ? [...operands, ...PART_NAMES] : operands;
  const report = await verifyPins(installRoot(), {
    parts,
    from: givenSources(invocation),
    drafterPin: drafterPinFile(),
    signal,
  });
  return { exitCode: EXIT_CODES[report.verdict], json: report, text: () => pinsReportText(report, color) };
};
