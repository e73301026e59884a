import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checksumsOf, copy, dirHash, jsonText, readJson, writeFile } from '../files.ts';
import { LICENSES } from '../product/licenses.ts';
import { pack } from '../release/pack.ts';
import { listParts, type NpmPin } from '../release/parts.ts';
import { provenanceOf } from '../release/provenance.ts';
import { type Product, sbomOf } from '../release/sbom.ts';
import type { ToolchainPlan } from './patch.ts';
import { INSTALLED_AT, readPlan } from './plan.ts';

interface Plan extends ToolchainPlan {
  readonly system: string;
  readonly source: string;
  readonly poly: string;
  readonly portable: string;
  readonly wheels: readonly string[];
  readonly tarballs: Readonly<Record<string, NpmPin>>;
}

const { out, system, source, poly, portable, wheels, pin, tarballs } = readPlan<Plan>();
const product = readJson<Product>('package.json');
const name = `poly-${product.version}`;
const parts = await listParts(pin, tarballs);
const sourceHash = dirHash(source);

mkdirSync(out);
pack(join(poly, INSTALLED_AT), 'package', join(out, `poly-lang-${name}.tgz`));
pack(portable, `${name}-${system}`, join(out, `${name}-${system}.tar.gz`));
for (const wheel of wheels) copy(wheel, out);
copy(join(portable, LICENSES), join(out, LICENSES));
writeFile(join(out, `${name}.cdx.json`), jsonText(sbomOf(product, parts, sourceHash)));
// Each of the last two covers the files before it.
writeFile(join(out, `${name}.intoto.json`), jsonText(provenanceOf(out, { system, sourceHash, parts })));
writeFile(join(out, 'SHA256SUMS'), checksumsOf(out));
