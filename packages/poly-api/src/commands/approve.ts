import { draftAnswer } from '../people/drafts.ts';
import { signInTerminal } from '../people/terminal.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';

export const answering =
  (answer: 'approve' | 'deny'): Runner =>
  (invocation) =>
    signInTerminal(invocation, 'approval', (sight) => {
      const [payload, reason, note] = ['payload', 'escalation', 'reason'].map((flag) => textFlag(invocation, flag));
      return draftAnswer(sight, answer, { intent: invocation.operands[0], payload, reason }, { note });
    });
