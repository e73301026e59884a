import { resolve } from 'node:path';
import { EXIT_CODES } from '@poly-lang/core';
import { connect } from '../running/connect.ts';
import { reportText } from '../upgrade/report-text.ts';
import { upgradeInstances } from '../upgrade/upgrade.ts';
import type { Runner } from './command.ts';
import { countFlag, millisecondsFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const limits = { maxStates: countFlag(invocation, 'max-states'), timeoutMs: millisecondsFlag(invocation, 'timeout') };
  const { kernel, close } = await connect(resolve(cwd, operands[0] ?? '.'), {
    ...storeFlags(invocation),
    worker: false,
    mustExist: true,
  });
  const report = await upgradeInstances(kernel, { ...limits, dryRun: options['dry-run'] === true }).finally(() =>
    close(),
  );
  // That some stay is as it should be, unless a search did not finish.
  const exitCode = report.stayed.some(({ code }) => code === 'limit') ? EXIT_CODES.INCONCLUSIVE : 0;
  return { exitCode, json: report, text: () => reportText(report, color) };
};
