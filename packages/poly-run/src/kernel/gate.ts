// The one place where a proposed intent is judged. Admission refuses a program that declares anything more to enforce.
import type { EffectDescription } from '@poly-lang/core';
import type { InstanceRow, IntentRow } from '../store/rows.ts';

export interface Proposal {
  readonly intent: IntentRow;
  readonly effect: EffectDescription;
  readonly instance: InstanceRow;
}

export type Ruling = { readonly type: 'allowed' } | { readonly type: 'denied' | 'escalated'; readonly reason: string };

export function judge({ intent, effect, instance }: Proposal): Ruling {
  if (intent.cause.kind === 'agent') return { type: 'denied', reason: 'no-mandate' };
  if (instance.marked && effect.class === 'irreversible') return { type: 'escalated', reason: 'outside-check-domain' };
  return { type: 'allowed' };
}
