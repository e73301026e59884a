import { join } from 'node:path';
import { copy, withTemporaryFolder } from '../files.ts';
import { BARE_NODE, execute, type Measurement, POLY, type Row, race, seconds } from './measure.ts';

function startUp(entry: string): Measurement {
  const check = () => execute([process.execPath, entry, 'check', 'seeds/refund']);
  const [ours, peer] = race(41, [check, () => execute(BARE_NODE)]);
  return { ours: seconds(ours), peer: `node -e 0 ${seconds(peer)}`, figure: ours / peer };
}

/** As on any Node but the one that built Poly. */
const withoutBytecode = (): Measurement =>
  withTemporaryFolder((root) => {
    for (const path of [POLY, 'dist/check-command.js', 'pins', 'package.json']) copy(path, join(root, path));
    return startUp(join(root, POLY));
  });

export const START_UP_ROWS: readonly Row[] = [
  { name: 'start-up', unit: '×', goal: 3, measure: () => startUp(POLY) },
  { name: 'start-up-module', unit: '×', goal: 3, measure: () => startUp('dist/poly.js') },
  { name: 'start-up-text', unit: '×', goal: 4, measure: withoutBytecode },
];
