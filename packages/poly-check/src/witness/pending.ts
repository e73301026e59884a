// What a run has asked for and not yet been given. The check offers completions and timer actions at any time; this
// tells which of them the runtime could really have sent.
import { type Completion, type Intent, type MachineDescription, sameValue, type Value } from '@poly-lang/core';
import type { Offer } from '@poly-lang/ref';

type Request = Extract<Intent, { kind: 'emit' | 'after' }>;

/** By key, so that equal requests are counted and a timer replaces the one before it. */
export type Pending = ReadonlyMap<string, { readonly request: Request; readonly count: number }>;

export const NOTHING_PENDING: Pending = new Map();

export function spell(pending: Pending): string {
  return [...pending]
    .map(([key, { request, count }]) => `${count}${request.kind === 'emit' ? key : JSON.stringify(request)}`)
    .sort()
    .join();
}

export interface Requests {
  /** Whether only the runtime sends this action. */
  isAnswer(action: number): boolean;
  /** What may remain once the offer has been given. None, if nothing asked for it. */
  given(pending: Pending, offer: Offer): Pending[];
  asking(pending: Pending, intents: readonly Intent[]): Pending;
}

export function requestsOf({ effects }: MachineDescription, timerActions: readonly number[]): Requests {
  const answers = new Set([
    ...timerActions,
    ...effects.flatMap(({ completions }) => completions.map(({ action }) => action)),
  ]);

  const completes = ({ action, args }: Completion, payload: readonly Value[], offer: Offer): boolean =>
    action === offer.action &&
    args.every(
      (arg, at) =>
        arg.kind === 'result' || sameValue(arg.kind === 'param' ? payload[arg.param] : arg.value, offer.data[at]),
    );

  const causes = (request: Request, offer: Offer): boolean =>
    request.kind === 'after'
      ? request.action === offer.action && sameValue(request.args, offer.data)
      : effects[request.effect].completions.some((completion) => completes(completion, request.args, offer));

  return {
    isAnswer: (action) => answers.has(action),
    given(pending, offer) {
      if (!answers.has(offer.action)) return [pending];
      return [...pending].flatMap(([key, { request, count }]) => {
        if (!causes(request, offer)) return [];
        const rest = new Map(pending).set(key, { request, count: count - 1 });
        if (count === 1) rest.delete(key);
        return [rest];
      });
    },
    asking(pending, intents) {
      if (intents.length === 0) return pending;
      const result = new Map(pending);
      for (const intent of intents) {
        if (intent.kind === 'send' || (intent.kind === 'emit' && effects[intent.effect].completions.length === 0))
          continue;
        const key = JSON.stringify(
          intent.kind === 'emit' ? [intent.effect, intent.args] : [intent.timer.name, intent.timer.index],
        );
        if (intent.kind === 'cancel') result.delete(key);
        else
          result.set(key, { request: intent, count: intent.kind === 'emit' ? (result.get(key)?.count ?? 0) + 1 : 1 });
      }
      return result;
    },
  };
}
