// The entry of a worker thread, bundled as dist/validator.js.
import { parentPort, workerData } from 'node:worker_threads';
import { prepareValidator, type ValidationJob, Validator } from '@poly-lang/check';
import type { Reply } from './threads.ts';

const validator = await prepareValidator(workerData as ValidationJob);
if (validator instanceof Validator) {
  const reply = (message: Reply): void => parentPort?.postMessage(message);
  parentPort?.on('message', (words: Int32Array) => reply(validator.firstInvalid(words)));
  reply('ready');
}
