import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { attempt } from '../programs.ts';

export interface Store {
  /** The folder that holds this store's `nix/`, unless it is the system's store. */
  readonly folder?: string;
  /** Makes every Nix command use this store, the sandbox and no server. */
  readonly env: NodeJS.ProcessEnv;
}

const SETTINGS = [
  'extra-experimental-features = nix-command flakes',
  'sandbox = true',
  'sandbox-fallback = false',
  'sandbox-paths =',
  'substituters =',
  'flake-registry =',
  'max-jobs = auto',
  'log-lines = 60',
  'warn-dirty = false',
];

/** Nix run by root wants a group of build users, which Debian's nix-bin alone does not make. */
const lacksBuildUsers = (): boolean =>
  process.getuid?.() === 0 && !/^nixbld:/m.test(readFileSync('/etc/group', 'utf8'));

function storeWith(...settings: string[]): Store {
  const lines = [process.env.NIX_CONFIG ?? '', ...SETTINGS, ...settings];
  if (lacksBuildUsers()) lines.push('build-users-group =');
  return { env: { NIX_CONFIG: lines.join('\n') } };
}

export function storeIn(path: string): Store {
  mkdirSync(path, { recursive: true });
  const folder = realpathSync(path);
  return { folder, ...storeWith(`store = ${folder}`) };
}

/** The store that Nix is set to use or, for a user who cannot write to that one, the user's own. */
export function defaultStore(): Store {
  const configured = storeWith();
  const { ok, stdout } = attempt('nix', ['show-config', '--json'], configured);
  const location: string = ok ? JSON.parse(stdout).store.value : '';
  if (location.startsWith('/')) return storeIn(location);
  if (attempt('nix', ['store', 'ping'], configured).ok && existsSync('/nix/store')) return configured;
  // Where newer versions of Nix put it by themselves.
  return storeIn(join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'nix/root'));
}

/** Where a store path's bytes are on this machine. */
export const onDisk = ({ folder }: Store, storePath: string): string => join(folder ?? '/', storePath);
