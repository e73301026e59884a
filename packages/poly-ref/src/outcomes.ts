// The records that `step` returns. They are reused, so that a step allocates only for what it computes.
import type { Intent, Value } from '@poly-lang/core';
import type { State, Step } from './reference.ts';
import type { Compound } from './values.ts';

export const WHOLE_FIELD = -1;
export const UNHANDLED: Step = { outcome: 'unhandled' };

const NO_INTENTS: Intent[] = [];

/** The accepted step that a handler is building. */
export interface Draft {
  readonly outcome: 'accepted';
  readonly writes: { field: number; key: number; value: Value }[];
  writeCount: number;
  intents: Intent[];
}

export interface Outcomes {
  readonly draft: Draft;
  /** The same record every time for one reason. */
  rejected(reason: string): Step;
}

export function createOutcomes(): Outcomes {
  const rejections = new Map<string, Step>();
  return {
    draft: { outcome: 'accepted', writes: [], writeCount: 0, intents: NO_INTENTS },
    rejected(reason) {
      const step = rejections.get(reason) ?? { outcome: 'rejected', reason };
      rejections.set(reason, step);
      return step;
    },
  };
}

export function clear(draft: Draft): void {
  draft.writeCount = 0;
  if (draft.intents !== NO_INTENTS) draft.intents = NO_INTENTS;
}

export function addWrite(draft: Draft, field: number, key: number, value: Value): void {
  if (draft.writeCount === draft.writes.length) draft.writes.push({ field, key, value });
  const write = draft.writes[draft.writeCount++];
  write.field = field;
  write.key = key;
  write.value = value;
}

export function addIntent(draft: Draft, intent: Intent): void {
  if (draft.intents === NO_INTENTS) draft.intents = [intent];
  else draft.intents.push(intent);
}

/** The writes apply together, the later of two to one entry winning, and the other fields stay. */
export function next(state: State, step: Step): State {
  if (step.outcome !== 'accepted') return state;
  const post = state.slice();
  for (let i = 0; i < step.writeCount; i++) {
    const { field, key, value } = step.writes[i];
    if (key === WHOLE_FIELD) {
      post[field] = value;
    } else {
      const entries = (post[field] as Compound).slice();
      entries[key] = value;
      post[field] = entries;
    }
  }
  return post;
}
