import { resolve } from 'node:path';
import { EXIT_CODES } from '@poly-lang/core';
import { refuseUnlessFiledInTime } from '@poly-lang/run/operate';
import { readOnlySubject } from '@poly-lang/run/upgrade';
import { openProject } from '../admission/open.ts';
import { withStore } from '../ledger/open.ts';
import { connect } from '../running/connect.ts';
import { reportText } from '../upgrade/report-text.ts';
import type { UpgradeOptions, UpgradeReport } from '../upgrade/result.ts';
import { upgradeInstances } from '../upgrade/upgrade.ts';
import type { Runner } from './command.ts';
import { countFlag, millisecondsFlag } from './flags.ts';
import { type StoreFlags, storeFlags } from './store-flags.ts';

function preview(dir: string, flags: StoreFlags, limits: UpgradeOptions): Promise<UpgradeReport> {
  const { build, openBuild } = openProject(dir, { ...flags, forStore: true });
  return withStore(dir, flags, async (database) => {
    await refuseUnlessFiledInTime(database, build, openBuild);
    return upgradeInstances({ context: await readOnlySubject(database, build, openBuild) }, limits);
  });
}

async function upgrade(dir: string, flags: StoreFlags, limits: UpgradeOptions): Promise<UpgradeReport> {
  const { kernel, close } = await connect(dir, { ...flags, worker: false, mustExist: true });
  return upgradeInstances(kernel, limits).finally(() => close());
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const limits = { maxStates: countFlag(invocation, 'max-states'), timeoutMs: millisecondsFlag(invocation, 'timeout') };
  const report = await (options['dry-run'] ? preview : upgrade)(
    resolve(cwd, operands[0] ?? '.'),
    storeFlags(invocation),
    limits,
  );
  // That some stay is as it should be, unless a search did not finish.
  const exitCode = report.stayed.some(({ code }) => code === 'limit') ? EXIT_CODES.INCONCLUSIVE : 0;
  return { exitCode, json: report, text: () => reportText(report, color) };
};
