// The first Nix step: a Node that runs in the store. The pinned Node reads this TypeScript itself.
import { join } from 'node:path';
import { writeFile } from '../files.ts';
import { TOOLCHAIN_PINS, treeDifferences } from '../toolchain/pin.ts';
import { copyPatched, type ToolchainPlan } from './patch.ts';
import { readPlan } from './plan.ts';

const plan = readPlan<ToolchainPlan>();
const { out, toolchain, pin } = plan;

// Nix trusts what is already in its store.
const differences = treeDifferences(toolchain, pin);
if (differences.length > 0) {
  console.error(`error: ${toolchain} is not what ${TOOLCHAIN_PINS} pins:\n  ${differences.join('\n  ')}`);
  process.exit(1);
}

copyPatched(plan, join(toolchain, 'bin/node'), join(out, 'bin/node'));

// Apart from bin/, so that only the dev shell has them on its PATH.
copyPatched(plan, join(toolchain, 'bin/bash'), join(out, 'shell/bash'));
for (const command of ['npm', 'npx']) {
  const entry = JSON.stringify(join(toolchain, `lib/node_modules/npm/bin/${command}-cli.js`));
  writeFile(join(out, 'shell', command), `#!${out}/bin/node\nrequire(${entry});\n`, { executable: true });
}
