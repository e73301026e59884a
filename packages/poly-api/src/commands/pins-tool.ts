import { EXIT_CODES, printable, UsageError } from '@poly-lang/core';
import {
  checkDrafter,
  drafterPinFile,
  howToPin,
  makeDrafterPin,
  pinLines,
  problemLines,
  readDrafterPin,
  verdictOf,
  writeDrafterPin,
} from '@poly-lang/pins/launch';
import { paragraphs, verdictLine } from '@poly-lang/pins/text';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { millisecondsFlag, textFlag } from './flags.ts';

const PINNING_FLAGS = ['profile', 'env', 'interpreter', 'timeout'];

function show(file: string, color: boolean): CommandResult {
  const pin = readDrafterPin();
  const problems = pin ? checkDrafter(pin) : [];
  const verdict = pin ? verdictOf(problems) : 'INCONCLUSIVE';
  const meaning = verdict === 'CLEAN' ? 'the drafter is as it was pinned.' : 'the drafter will not be run.';
  const text = (): string =>
    pin
      ? paragraphs([`The drafter is pinned in ${printable(file)}:`, ...pinLines(pin)], problemLines(problems), [
          verdictLine(verdict, meaning, color),
        ])
      : paragraphs(['No drafter is pinned.'], howToPin());
  return { exitCode: EXIT_CODES[verdict], json: { format: 1, verdict, file, pin, problems }, text };
}

function pinAt(path: string, argv: readonly string[], file: string, invocation: Invocation): CommandResult {
  const pin = makeDrafterPin({
    path,
    argv,
    cwd: invocation.cwd,
    profile: textFlag(invocation, 'profile') ?? 'plain',
    interpreter: textFlag(invocation, 'interpreter'),
    variables: textFlag(invocation, 'env')?.split(/\s*,\s*/) ?? [],
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
  });
  writeDrafterPin(pin);
  const text = (): string =>
    paragraphs(
      [`Pinned the drafter in ${printable(file)}:`, ...pinLines(pin)],
      ['Next: poly new DIR "what it should do"'],
    );
  return { exitCode: 0, json: { format: 1, file, pin }, text };
}

export const run: Runner = async (invocation) => {
  const { operands, options } = invocation;
  const [tool, path, ...argv] = operands;
  if (tool !== 'drafter') {
    throw new UsageError(
      `\`${tool}\` is not a tool that you pin. Poly's build pins the miners; yours is: poly pins tool drafter PATH`,
    );
  }
  const file = drafterPinFile();
  if (path !== undefined && options.remove) throw new UsageError('`--remove` takes no PATH.');
  if (path !== undefined) return pinAt(path, argv, file, invocation);
  const stray = PINNING_FLAGS.find((flag) => flag in options);
  if (stray) throw new UsageError(`\`--${stray}\` needs the drafter's path: poly pins tool drafter PATH --${stray} …`);
  if (!options.remove) return show(file, invocation.color);
  writeDrafterPin(null);
  return { exitCode: 0, json: { format: 1, file, pin: null }, text: () => 'No drafter is pinned now.' };
};
