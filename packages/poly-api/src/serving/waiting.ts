// A command takes steps and runs no worker, so it says when nothing else does either.
import { setTimeout as sleep } from 'node:timers/promises';
import { printable, showCount } from '@poly-lang/core';
import { type Kernel, readUntaken, type Status, type Untaken } from '@poly-lang/run';

/** A worker looks ten times a second. */
const [TAKEN_WITHIN_MS, LOOK_EVERY_MS] = [1000, 50];

/** Of the whole store. The keys are public: `--json` prints them. */
export interface Waiting extends Untaken {
  readonly hold: string | null;
  /** Where there are any. */
  readonly holds?: Status['holds'];
}

const isAny = ({ intents, hosted, timers, messages }: Untaken): boolean => intents + hosted + timers + messages > 0;

/** What is due now and is not taken up in the time that a worker needs. Null if there is none, and no kind is held. */
export async function watchWaiting(kernel: Kernel): Promise<Waiting | null> {
  const { now, hold, holds } = await kernel.status();
  const held = { hold, ...(holds.length > 0 && { holds }) };
  const { database } = kernel.context;
  const deadline = performance.now() + TAKEN_WITHIN_MS;
  const isOverdue = isAny(await readUntaken(database, now - TAKEN_WITHIN_MS));
  for (;;) {
    const untaken = await readUntaken(database, now);
    if (!isAny(untaken)) return held.holds ? { ...untaken, ...held } : null;
    if (isOverdue || performance.now() >= deadline) return { ...untaken, ...held };
    await sleep(LOOK_EVERY_MS);
  }
}

export function waitingLines(waiting: Waiting | null): string[] {
  if (!waiting) return [];
  const { intents, hosted, timers, messages, hold, holds = [] } = waiting;
  if (hold !== null) return [`Effects are held. ${printable(hold)}`];
  const counts = Object.entries({ effect: intents, timer: timers, message: messages }).filter(([, count]) => count > 0);
  const listed = counts.map(([noun, count]) => showCount(count, noun)).join(', ');
  return [
    ...holds.map(({ message }) => printable(message)),
    ...(listed ? [`Waiting for a worker: ${listed}. Start \`poly run\` on this store.`] : []),
    ...(hosted > 0 ? [`Waiting for a host program to handle their kind: ${showCount(hosted, 'effect')}.`] : []),
  ];
}
