// One real bash, which keeps its variables, folder and jobs from one command to the next.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** `scratch` is a folder for each command's script, input and output. */
export function openShell({ cwd, env, scratch }) {
  // In a process group of its own, so that its jobs end with it, even if this process is killed.
  const bash = spawn('bash', ['--noprofile', '--norc'], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(bash, 'close');
  const replies = createInterface(bash.stdout)[Symbol.asyncIterator]();
  bash.stdin.on('error', () => {}).write(`set -o pipefail; trap 'kill -KILL -- -$$' EXIT\n`);
  let count = 0;

  return {
    /** `read` gives both of the command's streams, with what a job has added since. */
    async run(command, input = '') {
      count += 1;
      const files = ['sh', 'in', 'out'].map((ending) => join(scratch, `${count}.${ending}`));
      writeFileSync(files[0], `${command}\n`);
      writeFileSync(files[1], input);
      const [script, from, to] = files.map(quoted);
      bash.stdin.write(`source ${script} <${from} >>${to} 2>&1; echo "$? $PWD"\n`);
      const { value, done } = await replies.next();
      if (done) throw new Error(`The shell ended in: ${command}`);
      const [, status, folder] = /^(\d+) (.*)/.exec(value);
      return { status: Number(status), folder, read: () => readFileSync(files[2], 'utf8') };
    },
    async close() {
      if (bash.exitCode === null && bash.signalCode === null) process.kill(-bash.pid, 'SIGKILL');
      await closed;
    },
  };
}
