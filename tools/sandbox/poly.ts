// Builds the npm package, as `npm run build` does, and a command that runs it with the Node that built it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { syncVendor, writeReleaseRecord } from '@poly-lang/pins';
import { copy, jsonText, readJson, writeFile } from '../files.ts';
import { buildDist } from '../product/dist.ts';
import { INSTALLED_AT, readPlan } from './plan.ts';

interface Plan {
  readonly node: string;
  readonly tarballs: Readonly<Record<string, { readonly path: string }>>;
}

interface Manifest {
  readonly bin: { readonly poly: string };
  readonly files: readonly string[];
}

const CHECKOUT_ONLY = ['scripts', 'workspaces', 'devDependencies', 'allowScripts', 'overrides'];

const { out, node, tarballs } = readPlan<Plan>();
const manifest = readJson<Manifest>('package.json');
const root = join(out, INSTALLED_AT);

await syncVendor('.', { from: Object.values(tarballs).map(({ path }) => path), cache: false });
await buildDist();

for (const path of [...manifest.files, 'README.md', 'LICENSE']) if (existsSync(path)) copy(path, join(root, path));
const published = Object.entries(manifest).filter(([field]) => !CHECKOUT_ONLY.includes(field));
writeFile(join(root, 'package.json'), jsonText(Object.fromEntries(published)));
writeReleaseRecord(root, { lockfile: 'package-lock.json' });

const entry = JSON.stringify(join(root, manifest.bin.poly));
writeFile(join(out, 'bin/poly'), `#!${node}\nrequire(${entry});\n`, { executable: true });
