import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from '../files.ts';
import { AUDIT_ROWS } from './audit-rows.ts';
import { EDITOR_ROWS } from './editor-rows.ts';
import { GATE_ROWS } from './gate-rows.ts';
import { BARE_NODE, execute, type Measurement, poly, type Row, race, seconds } from './measure.ts';
import { MINE_ROWS } from './mine-rows.ts';
import { RUN_ROWS } from './run-rows.ts';
import { SEARCH_ROWS } from './search-rows.ts';
import { START_UP_ROWS } from './start-up-rows.ts';
import { WAVE_ROWS } from './wave-rows.ts';

function vendorVerify(): Measurement {
  const copies = readdirSync('vendor', { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [join('vendor', entry.name, 'node_modules')] : [],
  );
  const files = copies.flatMap((copy) => filesUnder(copy).map((path) => join(copy, path)));
  const [whole, bare, peer] = race(21, [
    () => execute(poly('vendor', 'verify')),
    () => execute(BARE_NODE),
    () => execute(['sha256sum', ...files]),
  ]);
  return {
    ours: `${seconds(whole)} less ${seconds(bare)}`,
    peer: `sha256sum ${seconds(peer)}`,
    figure: (whole - bare) / peer,
  };
}

export const ROWS: readonly Row[] = [
  ...SEARCH_ROWS,
  ...START_UP_ROWS,
  { name: 'vendor-verify', unit: '×', goal: 3, measure: vendorVerify },
  ...EDITOR_ROWS,
  ...MINE_ROWS,
  ...AUDIT_ROWS,
  ...RUN_ROWS,
  ...GATE_ROWS,
  ...WAVE_ROWS,
];
