import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder, isExecutable } from '../files.ts';
import { assertSandboxed, buildOutput } from '../nix/flake.ts';
import { fetchInputs } from '../nix/inputs.ts';
import { onDisk, type Store, storeIn } from '../nix/store.ts';
import { run } from '../programs.ts';

/** Returns the folder of the built release. */
export function buildRelease(store: Store, from: string | undefined): string {
  fetchInputs(store, from);
  assertSandboxed(store);
  return onDisk(store, buildOutput(store, 'release', '.nix/release'));
}

const GENERATED = /^(\.nix|dist|release|result(-[^/]*)?)(\/|$)|(^|\/)node_modules\//;

/** What the flake sees: the files that git tracks, as they are now, or those of a folder that has no git. */
function sourceFiles(): string[] {
  if (!existsSync('.git')) return filesUnder('.').filter((path) => !GENERATED.test(path));
  return run('git', ['ls-files', '-z'])
    .split('\0')
    .filter((path) => path && existsSync(path));
}

const otherThan = (current: string | undefined, first: string, second: string): string =>
  current === first ? second : first;

/** Builds the release from a copy of the source, in an empty store, with all changed that should make no difference. */
export function rebuildRelease(scratch: string, from: string | undefined): string {
  const home = process.cwd();
  const source = join(scratch, 'elsewhere');
  const fresh = storeIn(join(scratch, 'store'));
  const TZ = otherThan(process.env.TZ, 'Pacific/Chatham', 'Asia/Kathmandu');
  const LC_ALL = otherThan(process.env.LC_ALL ?? process.env.LANG, 'tr_TR.UTF-8', 'ja_JP.UTF-8');
  const umask = process.umask(0o077);
  const otherUmask = umask === 0o077 ? 0o002 : 0o077;
  process.umask(otherUmask);
  try {
    for (const path of sourceFiles()) {
      mkdirSync(dirname(join(source, path)), { recursive: true });
      writeFileSync(join(source, path), readFileSync(path), { mode: isExecutable(path) ? 0o777 : 0o666 });
    }
    console.error(
      `Rebuilding in ${source}: an empty store, umask 0${otherUmask.toString(8).padStart(2, '0')}, TZ=${TZ}, LC_ALL=${LC_ALL}`,
    );
    process.chdir(source);
    return buildRelease({ ...fresh, env: { ...fresh.env, TZ, LC_ALL, LANG: LC_ALL } }, from);
  } finally {
    process.chdir(home);
    process.umask(umask);
  }
}
