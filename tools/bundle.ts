import type { BuildOptions, Plugin } from 'esbuild';

/** To `import` a builtin reads each of its lazy getters, and so loads much that is never used. To `require` it does not. */
const REQUIRE_BUILTINS: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|os|util|v8)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** Has an `import()` of a file in poly-api's commands load the bundle of that name. */
const bundledApart = (name: string): Plugin => ({
  name: `${name}-apart`,
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^\\./${name}\\.ts$`) }, ({ kind, resolveDir }) =>
      kind === 'dynamic-import' && resolveDir.endsWith('commands')
        ? { path: `./${name}.js`, external: true }
        : undefined,
    ),
});

/** Chunks sit beside the entries, so that `new URL('./validator.js', import.meta.url)` holds from any of them. */
export const BUNDLE = {
  entryPoints: {
    poly: 'packages/poly-cli/src/main.ts',
    index: 'packages/poly-api/src/index.ts',
    validator: 'packages/poly-api/src/validator-thread.ts',
    'check-views': 'packages/poly-api/src/commands/check-views.ts',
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
  // A small check is mostly Node reading this code.
  minify: true,
  plugins: [REQUIRE_BUILTINS, bundledApart('check')] as Plugin[],
  metafile: true,
  logLevel: 'warning',
} as const satisfies BuildOptions;

/** Split, `poly check` would be a dozen chunks, and opening them would be a tenth of a small check. */
export const CHECK_BUNDLE = {
  ...BUNDLE,
  entryPoints: ['packages/poly-api/src/commands/check.ts'],
  splitting: false,
  plugins: [REQUIRE_BUILTINS, bundledApart('check-views')],
} satisfies BuildOptions;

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
