import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { installRoot } from '../install-root.ts';
import { isCheckout, RELEASE_RECORD, readReleaseRecord } from '../pins/release-record.ts';
import type { MinerName, Tool } from './tool.ts';

export const minerPath = (name: MinerName): string => `dist/tools/${name}.mjs`;

/** A miner as the build pinned it. */
export function minerTool(name: MinerName): Tool {
  const root = installRoot();
  const mend = isCheckout(root) ? 'Run `npm run build` in the checkout.' : 'Install Poly again.';
  const record = readReleaseRecord(root);
  const pin = record.ok ? record.value.files.find(({ path }) => path === minerPath(name)) : undefined;
  if (!pin || !('sha256' in pin)) {
    const reason = record.ok ? 'it does not list the miner' : record.reason;
    throw new Failure(`The ${name} was not run, for want of its pin in ${RELEASE_RECORD}: ${reason}. ${mend}`);
  }
  const smaller = 'Mine a part of the log, or one with fewer activities.';
  return {
    name,
    program: { path: join(root, pin.path), sha256: pin.sha256 },
    interpreter: 'this-node',
    argv: [],
    variables: [],
    setVariables: {},
    timeoutMs: 10 * 60_000,
    outputBytesMax: 64 * 2 ** 20,
    advice: {
      pin: `\`poly pins verify\` shows what else has changed. ${mend}`,
      timeout: smaller,
      output: smaller,
      failed: 'Unless memory ran out, this is a bug in Poly: please report it.',
    },
  };
}
