import { resolve } from 'node:path';
import { UsageError } from '@poly-lang/core';
import { logLine, stamped } from '@poly-lang/serve';
import { projectFolder } from '../admission/places.ts';
import { placeFlags } from '../people/terminal.ts';
import { isPostgres } from '../running/places.ts';
import { type ConsoleOptions, parseConsoleUrl } from '../serving/console.ts';
import { needsDevAdmission } from '../serving/dev-admission.ts';
import { logTo } from '../serving/log-output.ts';
import { serve } from '../serving/serve.ts';
import type { Invocation, Runner } from './command.ts';
import { millisecondsFlag, textFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

function portFlag(invocation: Invocation): number {
  const given = textFlag(invocation, 'port') ?? '7659';
  if (/^\d+$/.test(given) && Number(given) <= 65_535) return Number(given);
  throw new UsageError(`\`--port\` takes a whole number from 0 to 65535, not \`${given}\`.`);
}

function consoleFlags(invocation: Invocation): ConsoleOptions {
  const [url, isOff] = [textFlag(invocation, 'console-url'), invocation.options['no-console'] === true];
  if (isOff && url !== undefined) throw new UsageError('Give `--console-url` or `--no-console`, and not both.');
  const { dev, store } = storeFlags(invocation);
  // The commands are pasted into another terminal, which has neither this folder nor these variables.
  const found = store === undefined || isPostgres(store) ? store : resolve(store);
  return {
    isOff,
    publicUrl: url === undefined ? undefined : parseConsoleUrl(url),
    logsLink: dev || process.stdout.isTTY === true,
    storeFlags: placeFlags({ ...invocation, options: { dev, ...(found !== undefined && { store: found }) } }),
  };
}

export const run: Runner = async (invocation) => {
  if (invocation.options.key !== undefined)
    throw new UsageError('`--key` goes with `--mcp`. Over HTTP, each caller brings a token of its own.');
  const options = {
    ...storeFlags(invocation),
    environment: textFlag(invocation, 'environment'),
    host: textFlag(invocation, 'host')?.replace(/^\[(.+)\]$/, '$1') ?? '127.0.0.1',
    port: portFlag(invocation),
    console: consoleFlags(invocation),
    idleMs: millisecondsFlag(invocation, 'idle'),
  };
  const root = projectFolder(invocation.operands[0] ?? '.', invocation.cwd);
  const output = logTo(process.stdout);
  if (options.dev && (await needsDevAdmission(root))) {
    const admission = await (await import('./admission.ts')).runAdmit(invocation);
    if (admission.exitCode !== 0) return admission;
    invocation.onProgress('');
    output.log({
      level: 'info',
      event: 'admitted',
      message: 'The program was checked, and admitted with the development key.',
    });
  }
  await serve(root, { ...options, output, signal: invocation.signal });
  const last = stamped({ level: 'info', event: 'stopped' });
  return { exitCode: 0, json: last, text: () => logLine(last) };
};
