// The words for a witness that its views share.
import { showCount, type Witness, type WitnessStep } from '@poly-lang/core';

/** Never empty. */
export function outcomesOf({ stepKind, rejectReason, text }: WitnessStep): readonly string[] {
  if (stepKind !== 'accepted')
    return [stepKind === 'rejected' ? `rejected ${JSON.stringify(rejectReason)}` : 'unhandled'];
  return text.changes.length > 0 ? text.changes : ['no change'];
}

export const openingOf = ({ omitted = 0 }: Witness): string =>
  omitted > 0 ? `After ${showCount(omitted, 'step')}` : 'Start';

export const UNSOLICITED = 'nothing asked for this';

/** What follows the last step. */
export function endingsOf({ steps, loop, omitted = 0, delivery = [] }: Witness): string[] {
  const events = delivery.map((event) => `Then ${event}`);
  if (loop === undefined) return events;
  return [
    loop === steps.length ? 'Then nothing more happens' : `Then back to step ${omitted + loop + 1}, for ever`,
    ...events,
  ];
}
