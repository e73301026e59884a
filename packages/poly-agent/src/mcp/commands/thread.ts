// One call of a command, in a thread of its own: it cannot block the server, and has no standard input to read.
import { parentPort, workerData } from 'node:worker_threads';
import { COMMANDS } from '@poly-lang/api/commands';
import { EXIT_FAILURE } from '@poly-lang/core';
import type { Answer } from '../tool.ts';
import { whyBarred } from './confine.ts';
import { failureAnswer, type Job, type Report } from './job.ts';
import { invocationOf } from './offered.ts';

const report = (message: Report): void => parentPort?.postMessage(message);

/** As at the terminal, a command takes over its interruption by asking for the signal. */
let cancellation: AbortController | undefined;

async function run({ root, offer, args }: Job): Promise<Answer> {
  const command = COMMANDS.find(({ name }) => name === offer.command);
  if (!command?.load) throw new Error(`\`poly ${offer.command}\` has no code`);
  const given = invocationOf(root, offer, command, args);
  const { exitCode, json, text } = await (await command.load())({
    ...given,
    cwd: root,
    mayRead: (path) => whyBarred(root, path) === undefined,
    get signal() {
      cancellation ??= new AbortController();
      return cancellation.signal;
    },
    color: false,
    onProgress: (line) => report({ kind: 'progress', line }),
  });
  // As `--json` prints it. A finding is an answer, and no error.
  return { text: text(), json: JSON.parse(JSON.stringify(json)), isError: exitCode >= EXIT_FAILURE };
}

// In a thread, `exit` ends only the thread.
parentPort?.on('message', () => (cancellation ? cancellation.abort() : process.exit()));
report({ kind: 'done', answer: await run(workerData).catch(failureAnswer) });
// It ends by itself, since a thread that is stopped never reaps a child process that it has just killed.
parentPort?.unref();
