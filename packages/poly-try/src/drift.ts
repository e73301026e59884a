// A run that is still allowed may yet go another way than it did. This finds the first step where it does.
import { isObject, type Json, type WitnessStep } from '@poly-lang/core';
import type { RecordedStep } from './recordings.ts';

/** Keys that only one side has are passed over, since the program may have gained or lost a field. */
function differenceIn(was: Json | undefined, now: Json | undefined, path: string): string | undefined {
  if (was === undefined || now === undefined || JSON.stringify(was) === JSON.stringify(now)) return undefined;
  if (Array.isArray(was) && Array.isArray(now) && was.length === now.length)
    return now.map((each, at) => differenceIn(was[at], each, `${path}[${at}]`)).find(Boolean);
  const shared = isObject(was) && isObject(now) ? Object.keys(now).filter((key) => Object.hasOwn(was, key)) : [];
  if (!isObject(was) || !isObject(now) || shared.length === 0)
    return `${path || 'the state'} is now ${JSON.stringify(now)}, and was ${JSON.stringify(was)}`;
  return shared.map((key) => differenceIn(was[key], now[key], path ? `${path}.${key}` : key)).find(Boolean);
}

export function driftOf(was: RecordedStep, now: WitnessStep): string | undefined {
  const { offer, intents } = now.text;
  if (!was.wasAccepted && now.stepKind === 'accepted') return `${offer} is now accepted`;
  if (was.rejectReason && now.rejectReason && was.rejectReason !== now.rejectReason)
    return `${offer} is now rejected ${JSON.stringify(now.rejectReason)}, and was ${JSON.stringify(was.rejectReason)}`;
  const inState = differenceIn(was.state, now.state, '');
  if (inState) return `after ${offer}, ${inState}`;
  if (!differenceIn(was.intents, now.intents as Json, 'intents')) return undefined;
  return `${offer} has other intents: now ${intents.length > 0 ? `it ${intents.join(', ')}` : 'none'}`;
}
