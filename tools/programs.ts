import { spawnSync } from 'node:child_process';

const HOW_TO_INSTALL: Readonly<Record<string, string>> = {
  git: 'Install it; on Debian or Ubuntu: apt-get install git',
  micromamba: 'Install micromamba 2 or later as its manual (the Mamba project) describes, and put it on PATH.',
  nix: 'Install Nix 2.8 or later; on Debian or Ubuntu: apt-get install nix-bin',
  npm: 'Install Node.js 20 or later, which comes with it.',
};

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Gives the program the terminal. Its output is then not returned. */
  readonly show?: boolean;
}

export interface Outcome {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program with no shell. Throws only when it cannot start. */
export function attempt(program: string, args: readonly string[], { cwd, env, show }: RunOptions = {}): Outcome {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: show ? 'inherit' : ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (error && 'code' in error && error.code === 'ENOENT') {
    const advice = HOW_TO_INSTALL[program.replace(/^nix-.*/, 'nix')] ?? 'Install it.';
    throw new Error(`This needs ${program}, which is not on PATH. ${advice}`);
  }
  if (error) throw new Error(`Cannot run ${program}: ${error.message}`);
  return { ok: status === 0, stdout: stdout ?? '', stderr: stderr ?? '' };
}

/** The standard output of a program that has to succeed. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): string {
  const { ok, stdout, stderr } = attempt(program, args, options);
  if (ok) return stdout;
  const reason = options.show ? '; the reason is above.' : `:\n${(stderr || stdout).trimEnd()}`;
  throw new Error(`\`${[program, ...args.slice(0, 1)].join(' ')}\` failed${reason}`);
}
