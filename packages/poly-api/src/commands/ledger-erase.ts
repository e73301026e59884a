import { resolve } from 'node:path';
import { printable, showCount, UsageError } from '@poly-lang/core';
import { type Erased, erase } from '../ledger/erase.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

const WHAT_IS_KEPT = {
  sqlite: "The bytes are gone from the store's files. Backups and disk snapshots keep their copies until they expire.",
  postgres:
    'PostgreSQL may keep the bytes in free space until `VACUUM FULL poly_bytes`, and in its write-ahead log, replicas and backups until those expire.',
} as const;

const bodies = (count: number): string => showCount(count, 'body', 'bodies');

function textOf({ dryRun, store, erased, already }: Erased): string {
  const lines = erased.map(({ id, source, owner, size }) =>
    printable(`  ${id}  ${showCount(size, 'byte')} from ${source}${owner === null ? '' : `, owned by ${owner}`}`),
  );
  const before = already > 0 ? ` ${bodies(already)} had been erased before.` : '';
  const title = `${dryRun ? 'Would erase' : 'Erased'} ${bodies(erased.length)}.${before}`;
  return [title, ...lines, dryRun ? 'Nothing was changed.' : WHAT_IS_KEPT[store]].join('\n');
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd } = invocation;
  // Much of an id counts as one, so that a mistyped id is not taken for a folder.
  const [dir, ...ids] = operands.length === 0 || /^[\da-f]{32,}$/.test(operands[0]) ? ['.', ...operands] : operands;
  const owner = textFlag(invocation, 'owner');
  if (ids.length === 0 && owner === undefined)
    throw new UsageError('Name the bodies to erase by their ids, or pass `--owner ID`.');
  const dryRun = options['dry-run'] === true;
  const erased = await erase(resolve(cwd, dir), {
    ...storeFlags(invocation),
    key: textFlag(invocation, 'key'),
    ids,
    owner,
    dryRun,
  });
  return { exitCode: 0, json: erased, text: () => textOf(erased) };
};
