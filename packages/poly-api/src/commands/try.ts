import { replayFile, stepByHand } from '@poly-lang/try';
import type { Runner } from './command.ts';
import { settingsFlag, textFlag } from './flags.ts';

export const run: Runner = (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const request = {
    path: operands.at(0),
    machine: textFlag(invocation, 'machine'),
    set: settingsFlag(invocation),
    cwd,
    color,
    input: process.stdin,
    // With `--json`, standard output holds the one object and nothing else.
    output: options.json ? process.stderr : process.stdout,
  };
  const witness = textFlag(invocation, 'replay');
  return witness === undefined ? stepByHand(request) : replayFile(witness, request);
};
