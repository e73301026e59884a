import { UsageError } from '@poly-lang/core';
import type { Kernel } from '@poly-lang/run';
import { draftVerdict } from '../advice/drafts.ts';
import { tallyVerdicts } from '../advice/lists.ts';
import { tallyLines } from '../advice/text.ts';
import { linesText, rootOf, signInTerminal } from '../people/terminal.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { look } from './inbox.ts';

export const runVerdict: Runner = async (invocation) => {
  const { right, wrong, list } = invocation.options;
  const [intent] = invocation.operands;
  if (intent === undefined && !right && !wrong) {
    const tally = await look(invocation, rootOf(invocation), (store, { keyrings }) => tallyVerdicts(store, keyrings()));
    return { exitCode: 0, json: tally, text: () => linesText(tallyLines(tally)) };
  }
  if (intent === undefined || right === wrong || list)
    throw new UsageError(
      'Give an intent and one of `--right` and `--wrong`, or `--list` alone. `poly why INTENT` shows an answer.',
    );
  return signInTerminal(invocation, 'verdict', (_sight, _author, kernel) =>
    draftVerdict(kernel as Kernel, intent, right === true, { note: textFlag(invocation, 'reason') }),
  );
};
