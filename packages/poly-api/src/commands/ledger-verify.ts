import { resolve } from 'node:path';
import { EXIT_CODES, showCount } from '@poly-lang/core';
import { reportText } from '../ledger/report-text.ts';
import { verifyLedger } from '../ledger/verify.ts';
import type { Runner } from './command.ts';
import { storeFlags } from './store-flags.ts';

export const run: Runner = async (invocation) => {
  const { operands, cwd, color, onProgress } = invocation;
  const report = await verifyLedger(resolve(cwd, operands[0] ?? '.'), {
    ...storeFlags(invocation),
    onProgress: (events) => onProgress(`verifying: ${showCount(events, 'event')}`),
  });
  return { exitCode: EXIT_CODES[report.verdict], json: report, text: () => reportText(report, color) };
};
