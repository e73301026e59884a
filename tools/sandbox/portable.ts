// The npm package with the pinned Node beside it, unchanged. It runs from any folder and uses no library of the host.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeReleaseRecord } from '@poly-lang/pins';
import { copy, writeFile } from '../files.ts';
import { LICENSES, licenseSection } from '../product/licenses.ts';
import { assertTreeIsPinned } from '../toolchain/pin.ts';
import type { ToolchainPlan } from './patch.ts';
import { INSTALLED_AT, readPlan } from './plan.ts';

const { out, poly, toolchain, pin } = readPlan<ToolchainPlan & { poly: string }>();

const LAUNCHER = `#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in */*) root=\${self%/*}/.. ;; *) root=.. ;; esac
exec "$root/runtime/${pin.loader}" --library-path "$root/runtime/lib" "$root/runtime/bin/node" -- "$root/dist/poly.cjs" "$@"
`;

assertTreeIsPinned(toolchain, pin);
copy(join(poly, INSTALLED_AT), out);
const licenses = [readFileSync(join(out, 'dist', LICENSES), 'utf8')];
for (const runtime of pin.packages.filter(({ shipped }) => shipped)) {
  const paths = Object.keys(runtime.files);
  for (const path of paths) copy(join(toolchain, path), join(out, 'runtime', path));
  const texts = paths.filter((path) => path.startsWith('licenses/')).map((path) => join(toolchain, path));
  licenses.push(licenseSection(runtime, texts));
}
writeFile(join(out, LICENSES), licenses.join(''));
writeFile(join(out, 'bin/poly'), LAUNCHER, { executable: true });
writeReleaseRecord(out, { lockfile: 'package-lock.json' });
