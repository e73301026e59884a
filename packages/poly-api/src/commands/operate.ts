import { UsageError } from '@poly-lang/core';
import type { Kernel } from '@poly-lang/run';
import { draftAbandonment, draftHold, draftRetry, draftSettlement, type RepairDraft } from '../people/repair-drafts.ts';
import { signInTerminal } from '../people/terminal.ts';
import type { Invocation, Runner } from './command.ts';
import { textFlag } from './flags.ts';

type Drafter = (kernel: Kernel, operand: string, invocation: Invocation) => Promise<RepairDraft>;

/** These commands have no `--seen`, so there is always a store. */
const signing =
  (type: RepairDraft['type'], draft: Drafter): Runner =>
  (invocation) =>
    signInTerminal(invocation, type, (_sight, _author, kernel) =>
      draft(kernel as Kernel, invocation.operands[0], invocation),
    );

const reasonOf = (invocation: Invocation) => ({ reason: textFlag(invocation, 'reason') });

export const runResolve = signing('settlement', (kernel, intent, invocation) => {
  const [happened, didNot] = ['happened', 'did-not-happen'].map((flag) => invocation.options[flag] === true);
  if (happened === didNot)
    throw new UsageError("Give one of `--happened` and `--did-not-happen`, from the target's own records.");
  return draftSettlement(kernel, intent, { happened, ...reasonOf(invocation) });
});

export const runRetry = signing('retry', (kernel, intent, invocation) =>
  draftRetry(kernel, intent, reasonOf(invocation)),
);

export const runAbandon = signing('abandonment', (kernel, instance, invocation) =>
  draftAbandonment(kernel, instance, reasonOf(invocation)),
);

export const [runPause, runResume] = (['pause', 'resumption'] as const).map((type) =>
  signing(type, (kernel, _, invocation) =>
    draftHold(kernel, type, { kind: textFlag(invocation, 'kind'), ...reasonOf(invocation) }),
  ),
);
