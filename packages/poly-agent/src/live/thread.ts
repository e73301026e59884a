// The entry of the thread that searches. Searches pause every few milliseconds, so several can take turns here.
import { parentPort, workerData } from 'node:worker_threads';
import { environmentFor } from '@poly-lang/api/checking';
import { type Progress, type Task, tasksOf } from '@poly-lang/check';
import { messageOf } from '@poly-lang/core';
import { jsonEquals } from '@poly-lang/wave';
import { analysisOf, type Program } from './program.ts';
import type { Order, Report, Settings } from './protocol.ts';

const settings = workerData as Settings;
const running = new Map<number, AbortController>();
let latest: { readonly program: Program; readonly tasks: readonly Task[] } | undefined;

const report = (message: Report): void => parentPort?.postMessage(message);

async function search(id: number, program: Program, name: string | undefined): Promise<void> {
  const cancel = new AbortController();
  running.set(id, cancel);
  try {
    if (!latest || !jsonEquals(latest.program, program))
      latest = { program, tasks: tasksOf(analysisOf(program, settings.set)) };
    const task = latest.tasks.find((each) => each.name === name);
    if (!task) throw new Error(`the program has no ${name}`);
    const onProgress = (progress: Progress): void => report({ id, kind: 'progress', progress });
    const result = await task.run(environmentFor({ ...settings.limits, signal: cancel.signal, onProgress }));
    report({ id, kind: 'result', result });
  } catch (error) {
    report({ id, kind: 'failure', cause: messageOf(error) });
  } finally {
    running.delete(id);
  }
}

parentPort?.on('message', ({ id, program, name }: Order) => {
  if (program) void search(id, program, name);
  else running.get(id)?.abort();
});
