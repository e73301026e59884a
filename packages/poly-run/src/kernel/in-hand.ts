// What a move works on: one instance with the machine that it runs, and perhaps one of its intents.
import type { EffectDescription } from '@poly-lang/core';
import { type EventBody, record } from '../ledger/events.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import type { Context } from './context.ts';
import { noInstance } from './ids.ts';
import type { Machine } from './programs.ts';

export interface InHand {
  readonly context: Context;
  readonly work: Work;
  readonly machine: Machine;
  /** Kept up to date as events are recorded. */
  instance: InstanceRow;
}

export async function instanceInHand(context: Context, work: Work, id: string): Promise<InHand | undefined> {
  const instance = await work.get('instances', id);
  return instance && { context, work, instance, machine: await context.programs.machineOf(work.session, instance) };
}

export async function ownerInHand(context: Context, work: Work, instance: string): Promise<InHand> {
  const inHand = await instanceInHand(context, work, instance);
  if (!inHand) throw noInstance(instance);
  return inHand;
}

export interface IntentInHand extends InHand {
  readonly effect: EffectDescription;
  intent: IntentRow;
}

export async function intentInHand(context: Context, work: Work, intent: IntentRow): Promise<IntentInHand> {
  const inHand = await ownerInHand(context, work, intent.instance);
  const effect = inHand.machine.module.description.effects.find(({ name }) => name === intent.effect);
  if (!effect) throw new Error(`the build of ${intent.instance} has no effect ${intent.effect}`);
  return { ...inHand, effect, intent };
}

export function change(inHand: IntentInHand, changes: Partial<IntentRow>, event?: EventBody): void {
  inHand.intent = { ...inHand.intent, ...changes };
  inHand.work.put('intents', inHand.intent);
  if (event) inHand.instance = record(inHand.work, inHand.instance, event);
}
