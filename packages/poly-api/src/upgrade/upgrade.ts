import { judgeReach } from '@poly-lang/check/reach';
import { UsageError } from '@poly-lang/core';
import type { Machine } from '@poly-lang/run';
import { type Judge, type Subject, upgradeStore } from '@poly-lang/run/upgrade';
import { environmentFor } from '../environment.ts';
import { analyseBound, isProgram } from '../ledger/sources.ts';
import type { UpgradeOptions, UpgradeReport } from './result.ts';

/** Moves to the kernel's build each instance that may move, and says of the others why they stay. */
export async function upgradeInstances(
  { context }: { readonly context: Subject },
  options: UpgradeOptions = {},
): Promise<UpgradeReport> {
  const { dryRun = false, maxStates, timeoutMs, signal } = options;
  if (typeof dryRun !== 'boolean') throw new UsageError('`dryRun` must be true or false.');
  const environment = environmentFor({ maxStates, timeoutMs, signal });
  const { build, machines } = context.program;
  const judge: Judge = async (asks) => {
    if (asks.length === 0) return new Map();
    // A configuration may be in a file that declares no machine.
    const files = [...build.files.keys()].filter(isProgram);
    const programs = files.map((file) => analyseBound(build, file));
    return judgeReach({ programs, moduleOf: (name) => (machines.get(name) as Machine).module }, asks, environment);
  };
  return upgradeStore(dryRun ? { ...context, committer: undefined } : context, judge);
}
