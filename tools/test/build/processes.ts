import { spawn } from 'node:child_process';

/** The user's environment, less what the npm and vitest that started the tests have added. */
const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(lifecycle|package|command|execpath|config_(local_prefix|allow_scripts))|INIT_CWD|VITEST|NODE_ENV|FORCE_COLOR)/.test(
        name,
      ),
  ),
);

/** Not synchronous: builds take long, and some talk to a server in this process. */
export function attempt(program, args, { env = {}, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...options, env: { ...USER_ENV, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const text = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (chunk) => {
        text[stream] += chunk;
      });
    }
    child.on('error', reject);
    child.on('close', (status) => resolve({ status, ...text, output: text.stdout + text.stderr }));
  });
}

export async function succeed(program, args, options) {
  const result = await attempt(program, args, options);
  if (result.status !== 0)
    throw new Error(`${program} ${args.join(' ')} ended with ${result.status}:\n${result.output}`);
  return result;
}

/** Returns what a command printed as it failed, which must be no stack trace. */
export async function refusal(program, args, options) {
  const { status, output } = await attempt(program, args, options);
  if (status === 0) throw new Error(`${program} ${args.join(' ')} should have failed:\n${output}`);
  if (/^\s+at .*:\d+:\d+\)?$/m.test(output) && /node:internal|\.m?[jt]s:\d+/.test(output)) {
    throw new Error(`${program} ${args.join(' ')} printed a stack trace:\n${output}`);
  }
  return output;
}
