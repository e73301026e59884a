// The npm package with the pinned Node beside it, unchanged. It runs from any folder and uses no library of the host.
import { join } from 'node:path';
import { copy, writeFile } from '../files.ts';
import { assertTreeIsPinned } from '../toolchain/pin.ts';
import type { ToolchainPlan } from './patch.ts';
import { INSTALLED_AT, readPlan } from './plan.ts';

const { out, poly, toolchain, pin } = readPlan<ToolchainPlan & { poly: string }>();

const LAUNCHER = `#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in */*) root=\${self%/*}/.. ;; *) root=.. ;; esac
exec "$root/runtime/${pin.loader}" --library-path "$root/runtime/lib" "$root/runtime/bin/node" -- "$root/dist/poly.js" "$@"
`;

assertTreeIsPinned(toolchain, pin);
copy(join(poly, INSTALLED_AT), out);
for (const { files } of pin.packages.filter(({ shipped }) => shipped)) {
  for (const path of Object.keys(files)) copy(join(toolchain, path), join(out, 'runtime', path));
}
writeFile(join(out, 'bin/poly'), LAUNCHER, { executable: true });
