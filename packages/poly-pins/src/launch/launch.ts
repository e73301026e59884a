// The one way that Poly starts a process. The power to spawn is passed in, so this package does not hold it.

import type { ChildProcessWithoutNullStreams, SpawnOptionsWithoutStdio } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@poly-lang/core';
import { explain } from './explain.ts';
import { familyOf } from './family.ts';
import { BadFile } from './open-file.ts';
import { argvToRecord, prepareStart } from './start.ts';
import { type Input, type Run, supervise } from './supervise.ts';
import type { Ending, LaunchRecord, Terms, Tool } from './tool.ts';

export interface LaunchOptions {
  /** That of node:child_process. */
  readonly spawn: (file: string, args: string[], options: SpawnOptionsWithoutStdio) => ChildProcessWithoutNullStreams;
  readonly signal?: AbortSignal;
}

/** Output that is not `ok` may be cut short. It can explain the failure, and is never an answer. Of `stderr` there is only the end. */
export type Launched = { readonly record: LaunchRecord; readonly stdout: Buffer; readonly stderr: Buffer } & (
  | { readonly ok: true }
  | { readonly ok: false; readonly message: string }
);

/** A child in a session of its own does not get these, and would outlive this process. So each interrupts the launch. */
const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

const noRun = (ended: Ending, detail = ''): Run => ({
  ended,
  detail,
  stdout: Buffer.alloc(0),
  stderr: Buffer.alloc(0),
});

function environmentOf({ variables, setVariables }: Terms): Record<string, string> {
  const passed = variables.flatMap((name) =>
    typeof process.env[name] === 'string' ? [[name, process.env[name]]] : [],
  );
  return { ...Object.fromEntries(passed), ...setVariables };
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // What a child left locked in the temporary folder is no reason to lose its answer.
  }
}

async function runIn(
  scratch: string,
  tool: Tool,
  input: Input,
  { spawn, signal }: LaunchOptions,
): Promise<{ run: Run; child?: ChildProcessWithoutNullStreams }> {
  const cwd = join(scratch, 'empty');
  mkdirSync(cwd);
  const start = prepareStart(tool, join(scratch, 'script'));
  const [argv0, ...args] = start.argv;
  // Node adds NODE_V8_COVERAGE to any environment that does not name it.
  const env = { ...environmentOf(tool), NODE_V8_COVERAGE: undefined };
  try {
    const child = spawn(start.file, args, { argv0, cwd, env, detached: true, shell: false, windowsHide: true });
    if (child.pid === undefined) {
      const { code } = await new Promise<NodeJS.ErrnoException>((failed) => child.on('error', failed));
      return { run: noRun('not-started', `the system refused ${argv0} with ${code}`) };
    }
    const family = familyOf(child.pid, scratch);
    process.on('exit', family.kill);
    try {
      start.confirm();
      return { run: await supervise(child, tool, input, signal), child };
    } catch (error) {
      family.kill();
      throw error;
    } finally {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      await family.end();
      process.off('exit', family.kill);
    }
  } finally {
    start.release();
  }
}

/** `input` is the only way in for a user's text. It goes to standard input, and is read only as fast as the child reads. */
export async function launch(tool: Tool, input: Input, options: LaunchOptions): Promise<Launched> {
  const startedMs = performance.now();
  let scratch: string | undefined;
  let run = noRun('interrupted');
  let child: ChildProcessWithoutNullStreams | undefined;
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  options.signal?.addEventListener('abort', interrupt);
  for (const name of FATAL_SIGNALS) process.on(name, interrupt);
  try {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), 'poly-launch-')));
    if (!options.signal?.aborted)
      ({ run, child } = await runIn(scratch, tool, input, { ...options, signal: interruption.signal }));
  } catch (error) {
    if (error instanceof BadFile) run = noRun('pin-mismatch', error.message);
    else if (error instanceof Error && 'syscall' in error) run = noRun('not-started', messageOf(error));
    else throw error;
  } finally {
    if (scratch) remove(scratch);
    options.signal?.removeEventListener('abort', interrupt);
    for (const name of FATAL_SIGNALS) process.off(name, interrupt);
  }
  const record: LaunchRecord = {
    tool: tool.name,
    sha256: tool.program.sha256,
    interpreterSha256: typeof tool.interpreter === 'string' ? null : (tool.interpreter?.sha256 ?? null),
    argv: argvToRecord(tool),
    variables: Object.keys(environmentOf(tool)).sort(),
    durationMs: Math.round(performance.now() - startedMs),
    ended: run.ended,
    exitCode: child?.exitCode ?? null,
    signal: child?.signalCode ?? null,
  };
  const { ended, stdout, stderr } = run;
  if (ended === 'completed') return { ok: true, record, stdout, stderr };
  return { ok: false, record, stdout, stderr, message: explain(tool, ended, run, record) };
}
