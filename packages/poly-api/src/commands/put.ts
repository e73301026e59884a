import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { Failure, messageOf } from '@poly-lang/core';
import { BODY_BYTES_MAX } from '@poly-lang/run';
import { refuseUnlessPuts } from '@poly-lang/serve';
import { inSession } from '../serving/session.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';

/** It stops once it has more than a body may hold, which the kernel then refuses. */
async function readBounded(file: string, cwd: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of file === '-' ? process.stdin : createReadStream(resolve(cwd, file))) {
      pieces.push(piece);
      size += piece.length;
      if (size > BODY_BYTES_MAX) break;
    }
  } catch (error) {
    throw new Failure(`Cannot read ${file}: ${messageOf(error)}. Name a file, or - for standard input.`);
  }
  return Buffer.concat(pieces);
}

export const run: Runner = async (invocation) => {
  const [source, audience, owner] = ['source', 'audience', 'owner'].map((flag) => textFlag(invocation, flag));
  const bytes = await readBounded(invocation.operands[0], invocation.cwd);
  return inSession(invocation, { mustExist: false }, async ({ kernel, caller }) => {
    refuseUnlessPuts(kernel.context.program.build.manifest, caller);
    const id = await kernel.put(caller, bytes, { source, audience, owner });
    return { exitCode: 0, json: { id }, text: () => id };
  });
};
