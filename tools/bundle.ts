import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { SCRIPT_PARAMETERS } from '@poly-lang/cli/precompiled';
import type { BuildOptions, Plugin } from 'esbuild';

/** To `import` a builtin reads each of its lazy getters, and so loads much that is never used. To `require` it does not. */
const REQUIRE_BUILTINS: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|os|util|v8|vm)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

const COMMANDS = 'packages/poly-api/src/commands';
const ON_DEMAND = /import\('\.\/([\w-]+)\.ts'\)/g;

/** Each file of the commands that is loaded on demand is an entry of its own name. */
const commandEntries = (): [name: string, path: string][] =>
  readdirSync(COMMANDS)
    .sort()
    .flatMap((file) => [...readFileSync(`${COMMANDS}/${file}`, 'utf8').matchAll(ON_DEMAND)])
    .map(([, name]) => [name, `${COMMANDS}/${name}.ts`]);

const COMMANDS_APART: Plugin = {
  name: 'commands-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/[\w-]+\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' && /(commands|poly-cli.src)$/.test(resolveDir)
        ? { path: path.replace(/ts$/, 'js'), external: true }
        : undefined,
    ),
};

const AGENT = 'packages/poly-agent';

/** Each export of poly-agent is an entry: `./lsp` is dist/agent-lsp.js. */
const agentEntries = (): [name: string, path: string][] =>
  Object.entries<string>(JSON.parse(readFileSync(`${AGENT}/package.json`, 'utf8')).exports).map(([name, path]) => [
    name.replace('./', 'agent-'),
    path.replace('.', AGENT),
  ]);

const SERVERS_APART: Plugin = {
  name: 'servers-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@poly-lang\/agent\// }, ({ path }) => ({
      path: `./agent-${path.split('/').at(-1)}.js`,
      external: true,
    })),
};

const MCP_SHIMS = `export { default as process } from 'node:process';
export class DefaultJsonSchemaValidator {
  getValidator() { throw new Error('Poly bundles no JSON Schema validator, so the SDK must be given one'); }
}`;

/**
 * The MCP SDK's files hold copies of other libraries, without their licences. Poly uses none of them: ajv comes only
 * through the SDK's shims for a platform, and the rest are for HTTP, and are shaken out once known to have no effects.
 */
const SDK_WITHOUT_COPIES: Plugin = {
  name: 'sdk-without-copies',
  setup(bundler) {
    bundler.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, ({ path }) => ({
      path,
      namespace: 'shims',
    }));
    bundler.onLoad({ filter: /^/, namespace: 'shims' }, () => ({ contents: MCP_SHIMS }));
    bundler.onLoad({ filter: /@modelcontextprotocol.server.dist.[^/]+\.mjs$/, namespace: 'file' }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('__toESM(require_', '__toESM(/* @__PURE__ */ require_'),
    }));
  },
};

/** Chunks sit beside the entries, so that `new URL('./validator.js', import.meta.url)` holds from any of them. */
export const BUNDLE = {
  entryPoints: {
    index: 'packages/poly-api/src/index.ts',
    testing: 'packages/poly-api/src/testing/index.ts',
    'handler-thread': 'packages/poly-run/src/effects/sandbox/thread.ts',
    validator: 'packages/poly-api/src/validator-thread.ts',
    ...Object.fromEntries(commandEntries()),
    ...Object.fromEntries(agentEntries()),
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
  // Node prints the whole line on which an uncaught error was thrown.
  lineLimit: 160,
  plugins: [REQUIRE_BUILTINS, COMMANDS_APART, SERVERS_APART, SDK_WITHOUT_COPIES] as Plugin[],
  metafile: true,
  logLevel: 'warning',
} as const satisfies BuildOptions;

/** Split, each would be some fifteen chunks, and opening them would slow every command. */
export const WHOLE_BUNDLES = {
  ...BUNDLE,
  entryPoints: {
    poly: 'packages/poly-cli/src/main.ts',
    'any-command': 'packages/poly-cli/src/any-command.ts',
    program: 'packages/poly-cli/src/program.ts',
  },
  splitting: false,
  // The commands catch every error.
  lineLimit: 0,
} satisfies BuildOptions;

const AS_COMMONJS = {
  format: 'cjs',
  define: { 'import.meta.url': 'moduleUrl' },
  banner: { js: "'use strict';\nconst moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
} satisfies BuildOptions;

/** The `poly` command. It is dist/poly.js again, in the form that spares a check Node's loader of ES modules. */
export const COMMAND_BUNDLE = {
  ...WHOLE_BUNDLES,
  ...AS_COMMONJS,
  entryPoints: { poly: WHOLE_BUNDLES.entryPoints.poly },
  outExtension: { '.js': '.cjs' },
  plugins: [COMMANDS_APART, SERVERS_APART],
} satisfies BuildOptions;

/** All of `poly check`, in the form that V8 can keep bytecode for. */
export const CHECK_SCRIPT = {
  ...COMMAND_BUNDLE,
  entryPoints: ['packages/poly-cli/src/check-command.ts'],
  outExtension: {},
  banner: { js: `(function (${SCRIPT_PARAMETERS.join(', ')}) {'use strict';` },
  footer: { js: '})' },
} satisfies BuildOptions;

/**
 * For where `require` cannot load an ES module: Node before 20.19 or 22.12. The library and the test kit are
 * one file, so that an error from either is of the one class.
 */
export const COMMONJS_BUNDLE = {
  stdin: {
    contents: `export * as index from './${BUNDLE.entryPoints.index}';
      export * as testing from './${BUNDLE.entryPoints.testing}';`,
    resolveDir: resolve('.'),
  },
  outfile: `${BUNDLE.outdir}/library.cjs`,
  bundle: true,
  platform: BUNDLE.platform,
  target: BUNDLE.target,
  ...AS_COMMONJS,
  minify: true,
  lineLimit: BUNDLE.lineLimit,
  logLevel: BUNDLE.logLevel,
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
