import { existsSync } from 'node:fs';
import { nixSystem } from '@poly-lang/pins/moving';
import { readJson } from '../files.ts';
import { attempt, run } from '../programs.ts';
import { TOOLCHAIN_PINS, type Toolchain, type ToolchainPins } from '../toolchain/pin.ts';
import type { Store } from './store.ts';

export const SYSTEM = nixSystem();

export function pinnedToolchain(): Toolchain {
  const { systems } = readJson<ToolchainPins>(TOOLCHAIN_PINS);
  if (SYSTEM in systems) return systems[SYSTEM];
  throw new Error(
    `A toolchain is pinned for ${Object.keys(systems).join(', ')} only, and this is ${SYSTEM}. ` +
      "Use `npm ci`, or build with your own Node through the flake's lib.mkPoly (docs/nix.md).",
  );
}

export function warnOfUntrackedFiles(): void {
  if (!existsSync('.git')) return;
  const { stdout } = attempt('git', [
    'ls-files',
    '--others',
    '--exclude-standard',
    '--directory',
    '--no-empty-directory',
    'packages',
    'seeds',
  ]);
  if (stdout)
    console.error(`warning: a flake sees only files that git tracks. To include these, \`git add\` them:\n${stdout}`);
}

/** Nix 2.8 turns `.` into a URL of the whole path, and then refuses a space or another script in it. */
export function flakeOutput(name: string): string {
  if (!existsSync('.git')) return `path:.#${name}`;
  return /^[\w./-]+$/.test(process.cwd()) ? `.#${name}` : `git+file:.?shallow=1#${name}`;
}

/** Returns the store path of a flake output, built in the sandbox. */
export function buildOutput(store: Store, output: string, link?: string): string {
  const args = ['build', flakeOutput(output), ...(link ? ['--out-link', link] : ['--no-link'])];
  run('nix', args, { ...store, show: true });
  return run('nix', ['eval', '--raw', flakeOutput(`${output}.outPath`)], store);
}

export function assertSandboxed(store: Store): void {
  const probe = ['build', flakeOutput('sandbox-probe'), '--no-link'];
  const first = attempt('nix', probe, store);
  // The store may hold a probe that passed under other settings.
  const { ok, stderr } = first.ok ? attempt('nix', [...probe, '--rebuild'], store) : first;
  if (ok) return;
  const advice = /namespace|Operation not permitted|uid_map|setgroups/.test(stderr)
    ? '\nThe sandbox needs user namespaces, and this machine refuses them. See "If the sandbox will not start" in docs/nix.md.'
    : '';
  throw new Error(`The build that tests Nix's sandbox failed:\n${stderr.trimEnd()}${advice}`);
}
