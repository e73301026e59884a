import { codeBlock } from '@poly-lang/core';
import type { Draft } from './draft.ts';
import { harmless } from './transcript.ts';

/** It gives no verdict, which would be out of date after the first edit. */
export function readmeFor(description: string, { file }: Draft, transcript: string): string {
  const paragraphs = [
    `# ${file}`,
    `A model drafted \`${file}\` from this description, as [the transcript](${transcript}) shows:`,
    codeBlock(description, 'text'),
    'In this folder, `npx --no poly check` explores every reachable state. A proof is only as good as its properties, so read them, and see that they say what you meant.',
  ];
  return harmless(`${paragraphs.join('\n\n')}\n`);
}
