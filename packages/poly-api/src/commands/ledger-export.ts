import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, Failure, printable, showCount, UsageError } from '@poly-lang/core';
import { exportLines } from '@poly-lang/run/ledger';
import { readLedger } from '../ledger/open.ts';
import type { CommandResult, Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

type Write = (lines: readonly object[]) => Promise<void>;
type Export = (write: Write) => ReturnType<typeof exportLines>;

const textOf = (lines: readonly object[]): string =>
  lines.map((line) => `${printable(JSON.stringify(line))}\n`).join('');

/** Each page is awaited, so a slow reader holds up the export and fills no memory. */
async function toStandardOutput(run: Export): Promise<CommandResult> {
  const write: Write = (lines) =>
    new Promise((done, fail) => process.stdout.write(textOf(lines), (error) => (error ? fail(error) : done())));
  const end = await run(write).catch((error: unknown) => {
    // A reader such as `head` may leave early.
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  return { exitCode: 0, json: { end }, text: () => JSON.stringify({ end }) };
}

async function toFile(run: Export, out: string, path: string): Promise<CommandResult> {
  function writing<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new Failure(
        `Cannot write ${out}: ${code === 'EEXIST' ? 'it exists' : message}. Name a new file, in a folder that can be written.`,
      );
    }
  }
  const file = writing(() => openSync(path, 'wx', 0o600));
  try {
    const write: Write = async (lines) => writing(() => writeFileSync(file, textOf(lines)));
    const end = await run(write);
    await write([{ end }]);
    const text = (): string =>
      `Wrote ${showCount(end.events, 'event')} and ${showCount(end.roots, 'root')} to ${printable(out)}.`;
    return { exitCode: 0, json: { file: out, ...end }, text };
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd } = invocation;
  const [out, machine] = [textFlag(invocation, 'out'), textFlag(invocation, 'machine')];
  const isFile = out !== undefined && out !== '-';
  if (options.json && !isFile)
    throw new UsageError('An export is JSON Lines already. Leave `--json` out, or pass `--out FILE`.');
  const exported: Export = (write) =>
    readLedger(resolve(cwd, operands[0] ?? '.'), storeFlags(invocation), (snapshot) =>
      exportLines(snapshot, machine, write),
    );
  return isFile ? toFile(exported, out, resolve(cwd, out)) : toStandardOutput(exported);
};
