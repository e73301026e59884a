// Written as things happen, so that it is there however the command ends.
import { codeBlock, printable } from '@poly-lang/core';
import type { Launched, Reply } from '@poly-lang/pins/launch';
import type { Draft } from './draft.ts';
import { DRAFTING, type Folder } from './folder.ts';

const FAILED_OUTPUT_BYTES_MAX = 64 * 1024;

export interface Transcript {
  readonly file: string;
  readonly prompt: (round: number, text: string) => void;
  readonly reply: (launched: Launched, reply: Reply) => void;
  readonly check: (draft: Draft | undefined) => void;
}

/** For a file that people will print on a terminal. */
export const harmless = (text: string): string => text.replace(/\r\n/g, '\n').replace(/[^\n\t -~]+/g, printable);

export function startTranscript(folder: Folder): Transcript {
  const file = folder.create(`${DRAFTING}/transcript.md`, '# Transcript\n');
  const launches = folder.create(`${DRAFTING}/launches.jsonl`, '');
  const add = (...blocks: string[]): void => folder.append(file, harmless(`\n${blocks.join('\n\n')}\n`));
  return {
    file,
    prompt: (round, text) => add(`## Round ${round}`, '### Prompt', codeBlock(text)),
    reply({ record, stdout, stderr }, reply) {
      folder.append(launches, `${JSON.stringify({ format: 1, ...record })}\n`);
      if (stderr.length > 0) add('### The end of standard error', codeBlock(stderr.toString()));
      if (reply.ok) return add('### Reply', codeBlock(reply.text));
      const output = stdout.toString('utf8', 0, FAILED_OUTPUT_BYTES_MAX);
      return add(
        '### No answer',
        codeBlock(reply.message),
        ...(output ? ['Its output began:', codeBlock(output)] : []),
      );
    },
    check(draft) {
      if (!draft) return add('### Check', 'The reply held no program.');
      return add(
        '### Check',
        codeBlock(draft.report),
        ...draft.objections.map(({ message }) => `Not accepted: ${message}`),
        ...(draft.grading ? ['### Grade', codeBlock(draft.grading.report)] : []),
      );
    },
  };
}
