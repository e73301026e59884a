import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readEngines } from '@poly-lang/pins';
import { build } from 'esbuild';
import { BUNDLE, COMMAND_BUNDLE, COMMONJS_BUNDLE, MINERS_BUNDLE, WHOLE_BUNDLES } from '../bundle.ts';
import { filesUnder, writeFile } from '../files.ts';
import { bundledFolders } from './bundled.ts';
import { declarationsOf } from './declarations.ts';
import { LICENSES, licenseOfNpmPackage } from './licenses.ts';
import { precompiledCheck } from './precompile.ts';

const RECORD_OF_PINS = 'pins.json';
/** The entries that a user imports. */
const PUBLISHED = ['index', 'testing'] as const;

/** Leaves alone what is already right: npx runs `prepare` while another Poly may be running from dist/. */
function updateDist(files: ReadonlyMap<string, string | Buffer>): void {
  for (const [name, content] of files) {
    const path = join(BUNDLE.outdir, name);
    if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) continue;
    writeFile(path, content, { executable: typeof content === 'string' && content.startsWith('#!') });
  }
  for (const name of filesUnder(BUNDLE.outdir)) {
    if (!files.has(name) && name !== RECORD_OF_PINS) rmSync(join(BUNDLE.outdir, name));
  }
}

const engineFolders = (): string[] =>
  readEngines('.').flatMap(({ name, record }) => record.packages.map(({ path }) => join('vendor', name, path)));

/** Writes dist/: the bundle, the miners, the library's types and third parties' licences. Sync the engines first. */
export async function buildDist(): Promise<void> {
  const { outputFiles, metafile } = await build({ ...BUNDLE, write: false });
  const whole = await build({ ...WHOLE_BUNDLES, write: false });
  const command = await build({ ...COMMAND_BUNDLE, write: false });
  const files = new Map(await precompiledCheck());
  for (const { path, text } of [...outputFiles, ...whole.outputFiles, ...command.outputFiles])
    files.set(basename(path), text);
  const miners = await build({ ...MINERS_BUNDLE, write: false });
  for (const { path, text } of miners.outputFiles) files.set(`tools/${basename(path)}`, text);
  const [library] = (await build({ ...COMMONJS_BUNDLE, write: false })).outputFiles;
  files.set(basename(library.path), library.text);
  for (const name of PUBLISHED)
    files.set(`${name}.cjs`, `module.exports = require('./${basename(library.path)}').${name};\n`);
  // The compiler takes a declaration for an ES module's or for CommonJS by the nearest package.json.
  for (const [path, text] of declarationsOf(PUBLISHED.map((name) => BUNDLE.entryPoints[name])))
    files.set(`types/${path}`, text).set(`types-cjs/${path}`, text);
  files.set('types-cjs/package.json', '{ "type": "commonjs" }\n');
  files.set(LICENSES, [...bundledFolders(metafile), ...engineFolders()].map(licenseOfNpmPackage).join(''));
  updateDist(files);
}
