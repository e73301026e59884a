// One call of a command, in a thread of its own: it cannot block the server, and has no standard input to read.
import { parentPort, workerData } from 'node:worker_threads';
import { COMMANDS } from '@poly-lang/api/commands';
import { EXIT_FAILURE } from '@poly-lang/core';
import type { Answer } from '../tool.ts';
import { whyBarred } from './confine.ts';
import { failureAnswer, type Job, type Report } from './job.ts';
import { invocationOf } from './offered.ts';

const report = (message: Report): void => parentPort?.postMessage(message);

async function run({ root, offer, args }: Job, signal: AbortSignal): Promise<Answer> {
  const command = COMMANDS.find(({ name }) => name === offer.command);
  if (!command?.load) throw new Error(`\`poly ${offer.command}\` has no code`);
  const given = invocationOf(root, offer, command, args);
  const { exitCode, json, text } = await (await command.load())({
    ...given,
    cwd: root,
    mayRead: (path) => whyBarred(root, path) === undefined,
    signal,
    color: false,
    onProgress: (line) => report({ kind: 'progress', line }),
  });
  // As `--json` prints it. A finding is an answer, and no error.
  return { text: text(), json: JSON.parse(JSON.stringify(json)), isError: exitCode >= EXIT_FAILURE };
}

const cancellation = new AbortController();
parentPort?.on('message', () => cancellation.abort());
report({ kind: 'done', answer: await run(workerData, cancellation.signal).catch(failureAnswer) });
