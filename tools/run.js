// Runs tools/NAME.ts from the project's root. Node 20 cannot load TypeScript, so this file is JavaScript.
import './bootstrap/plain-errors.js';
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { installFromExport } from './bootstrap/modules.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const [name] = process.argv.splice(2, 1);
// Where the user typed the command, for the paths in it. npm sets this, and moves to the root.
process.env.INIT_CWD = (process.env.npm_lifecycle_event === name && process.env.INIT_CWD) || process.cwd();
process.chdir(root);

if (!existsSync(`tools/${name}.ts`)) throw new Error('Usage: node tools/run.js NAME, where tools/NAME.ts exists.');

if (!existsSync('node_modules/esbuild')) {
  if (name === 'prepare') {
    // A `prepare` that fails under npx does so silently, and spoils npx's cache.
    console.error('Poly is not set up yet. Run: npm ci');
    process.exit(0);
  }
  const { from } = parseArgs({ options: { from: { type: 'string' } }, strict: false }).values;
  if (typeof from === 'string') installFromExport(root, resolve(process.env.INIT_CWD, from));
  else {
    console.error('Installing the tools: npm ci --ignore-scripts');
    const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
    const install = spawnSync('npm', ['ci', ...flags], { stdio: 'inherit', shell: process.platform === 'win32' });
    if (install.status !== 0) throw new Error(`\`npm ci\` failed: ${install.error?.message ?? 'the reason is above.'}`);
  }
}

const { build } = await import('esbuild');
const outfile = join(root, 'node_modules', '.cache', 'poly-tools', `${process.pid}.mjs`);
await build({
  entryPoints: [`tools/${name}.ts`],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  logLevel: 'silent',
  plugins: [
    {
      name: 'bundle-only-our-own',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
          kind === 'entry-point' || path.startsWith('@poly-lang/') ? undefined : { path, external: true },
        ),
    },
  ],
});
process.on('exit', () => rmSync(outfile, { force: true }));
await import(pathToFileURL(outfile).href);
