import { resolve } from 'node:path';
import { readTimeline } from '@poly-lang/run/ledger';
import { readLedger } from '../ledger/open.ts';
import { timelineText } from '../ledger/timeline-text.ts';
import type { Runner } from './command.ts';
import { countFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

const LIMIT_DEFAULT = 1000;

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const [dir, instance] = operands.length > 1 ? operands : ['.', operands[0]];
  const after = options.after === '0' ? 0 : (countFlag(invocation, 'after') ?? 0);
  const limit = countFlag(invocation, 'limit') ?? LIMIT_DEFAULT;
  const timeline = await readLedger(resolve(cwd, dir), storeFlags(invocation), (snapshot) =>
    readTimeline(snapshot, instance, { after, limit }),
  );
  return { exitCode: 0, json: timeline, text: () => timelineText(timeline, color) };
};
