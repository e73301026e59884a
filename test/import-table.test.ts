import { expect, it } from 'vitest';
import { importViolations, ROWS, reach } from './import-table.ts';

it('every package imports only what its row allows', async () => {
  expect(await importViolations()).toEqual([]);
});

const FORBIDDEN = [
  ['packages/poly-ref/src/index.ts', "export { parse } from '@poly-lang/lang';", 'poly-ref imports poly-lang'],
  ['packages/poly-ref/src/index.ts', "export { misfit } from '@poly-lang/core';", 'poly-ref imports poly-core'],
  [
    'packages/poly-core/src/index.ts',
    "export * from '../../poly-report/src/index.ts';",
    'poly-core imports poly-report',
  ],
  [
    'packages/poly-lang/src/index.ts',
    "export const later = () => import('@poly-lang/lower');",
    'poly-lang imports poly-lower',
  ],
  ['packages/poly-check/src/index.ts', "export { readFileSync } from 'fs';", 'poly-check imports node:fs'],
  ['packages/poly-cli/src/main.ts', "export { cpus } from 'node:os';", 'poly-cli imports node:os'],
  [
    'packages/poly-api/src/index.ts',
    "export { spawn } from 'node:child_process';",
    'poly-api imports node:child_process',
  ],
  [
    'packages/poly-api/src/index.ts',
    "export { readSeeds } from '@poly-lang/new';",
    'poly-api loads poly-new at start-up',
  ],
  [
    'packages/poly-pins/src/index.ts',
    "export { spawn } from 'node:child_process';",
    'poly-pins imports node:child_process',
  ],
  [
    'packages/poly-api/src/index.ts',
    "export { openKernel } from '@poly-lang/run';",
    'poly-api loads poly-run at start-up',
  ],
  ['packages/poly-report/src/index.ts', "export { parse } from 'ssri';", 'poly-report imports ssri'],
  [
    'packages/poly-report/src/index.ts',
    "export { BUNDLE } from '../../../tools/bundle.ts';",
    'poly-report imports tools/bundle.ts',
  ],
];

// Resolving the graph takes seconds, so all are planted at once.
it('each forbidden import is found, and nothing else', async () => {
  const additions = {};
  for (const [file, code] of FORBIDDEN) additions[file] = `${additions[file] ?? ''}\n${code}`;
  expect((await importViolations(additions)).sort()).toEqual(FORBIDDEN.map(([, , violation]) => violation).sort());
});

it('a library that reaches the network is found', async () => {
  expect(await importViolations({ '/node_modules/ssri/lib/index.js': "require('https');" })).toEqual([
    'poly-pins imports node:https through ssri',
  ]);
});

it("poly-ref may run no other package's code, and the compiler and the checker may do no I/O", () => {
  expect(reach('poly-ref')).toEqual([]);
  for (const folder of ['poly-core', 'poly-lang', 'poly-lower', 'poly-check'])
    expect(ROWS.get(folder).poly.builtins).toEqual([]);
});
