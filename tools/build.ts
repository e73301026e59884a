import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { BUNDLE } from './bundle.ts';

rmSync(BUNDLE.outdir, { recursive: true, force: true });
await build(BUNDLE);
chmodSync(`${BUNDLE.outdir}/poly.js`, 0o755);
