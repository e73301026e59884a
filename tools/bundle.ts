import type { BuildOptions } from 'esbuild';

/** Chunks sit beside the entries, so that `new URL('./validator.js', import.meta.url)` holds from any of them. */
export const BUNDLE = {
  entryPoints: {
    poly: 'packages/poly-cli/src/main.ts',
    index: 'packages/poly-api/src/index.ts',
    validator: 'packages/poly-api/src/validator-thread.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  chunkNames: '[name]-[hash]',
  // CommonJS libraries `require` Node's builtins, and an ES module has no `require` of its own.
  banner: {
    js: "import { createRequire as requireFor } from 'node:module';\nconst require = requireFor(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
} as const satisfies BuildOptions;

/** A miner runs from the one file that was hashed, so it shares no chunk. */
export const MINERS_BUNDLE = {
  entryPoints: ['tools/miners/rule-miner.ts', 'tools/miners/flow-miner.ts'],
  outdir: `${BUNDLE.outdir}/tools`,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  platform: BUNDLE.platform,
  target: BUNDLE.target,
  format: BUNDLE.format,
  logLevel: BUNDLE.logLevel,
} satisfies BuildOptions;
