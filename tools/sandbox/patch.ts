import { join } from 'node:path';
import { copy } from '../files.ts';
import { run } from '../programs.ts';
import type { Toolchain } from '../toolchain/pin.ts';

export interface ToolchainPlan {
  /** The tree's store path. */
  readonly toolchain: string;
  readonly pin: Toolchain;
}

/** Makes a copy of a program that takes its loader and libraries from the toolchain, and none from the host. */
export function copyPatched({ toolchain, pin }: ToolchainPlan, from: string, to: string): void {
  const loader = join(toolchain, pin.loader);
  const libraries = join(toolchain, 'lib');
  const patchelf = ['--library-path', libraries, join(toolchain, 'bin/patchelf')];
  copy(from, to);
  // RPATH, unlike RUNPATH, also serves the libraries' own needs and those of native addons.
  run(loader, [...patchelf, '--set-interpreter', loader, '--force-rpath', '--set-rpath', libraries, to]);
}
