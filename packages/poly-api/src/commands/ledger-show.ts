import { resolve } from 'node:path';
import { Failure } from '@poly-lang/core';
import { keyedId } from '@poly-lang/run';
import { readTimeline, type Snapshot } from '@poly-lang/run/ledger';
import { timelineText } from '@poly-lang/serve/timeline';
import { readLedger } from '../ledger/open.ts';
import { fullName, splitKey } from '../serving/address.ts';
import type { Runner } from './command.ts';
import { countFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

const LIMIT_DEFAULT = 1000;

/** From MACHINE/KEY. The names are the store's, since no build is loaded. */
async function idOf({ session, rules }: Snapshot, operand: string): Promise<string> {
  const { name, key } = splitKey(operand);
  if (key === undefined) return operand;
  const rows = await session.all<{ machine: string }>('SELECT DISTINCT machine FROM poly_instances');
  const id =
    rows.length > 0 &&
    keyedId(
      rules.project,
      fullName(
        name,
        rows.map(({ machine }) => machine),
        'machine',
      ),
      key,
    );
  if (id && (await session.byId('poly_instances', [id], false)).length > 0) return id;
  throw new Failure(`There is no instance ${operand}. \`poly ls\` lists them.`);
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const [dir, instance] = operands.length > 1 ? operands : ['.', operands[0]];
  const after = options.after === '0' ? 0 : (countFlag(invocation, 'after') ?? 0);
  const limit = countFlag(invocation, 'limit') ?? LIMIT_DEFAULT;
  const timeline = await readLedger(resolve(cwd, dir), storeFlags(invocation), async (snapshot) =>
    readTimeline(snapshot, await idOf(snapshot, instance), { after, limit }),
  );
  return { exitCode: 0, json: timeline, text: () => timelineText(timeline, color) };
};
