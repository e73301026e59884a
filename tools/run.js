// Runs tools/NAME.ts from the project's root. Node 20 cannot load TypeScript, so this one file is JavaScript.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const [name] = process.argv.splice(2, 1);
process.chdir(root);

if (!existsSync('node_modules/esbuild')) {
  if (name === 'prepare') {
    // A `prepare` that fails under npx does so silently, and spoils npx's cache.
    console.error('Poly is not set up yet. Run: npm ci');
    process.exit(0);
  }
  const install = spawnSync('npm', ['ci', '--ignore-scripts'], { stdio: 'inherit' });
  if (install.status !== 0) process.exit(install.status ?? 1);
}

const { build } = await import('esbuild');
const outfile = join(root, 'node_modules', '.cache', 'poly-tools', `${process.pid}.mjs`);
await build({
  entryPoints: [`tools/${name}.ts`],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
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
