// Drives the real worker by hand, in the test's time.
import { setImmediate as turn } from 'node:timers/promises';
import { Failure, showNumber } from '@poly-lang/core';
import type { Kernel } from '@poly-lang/run';
import { readNextDue } from '@poly-lang/run/testing';
import type { TestClock } from './clock.ts';
import type { World } from './world.ts';

const ROUNDS_MAX = 10_000;

export interface Stage {
  readonly kernel: Kernel;
  readonly world: World;
  readonly clock: TestClock;
  /** What has gone wrong out of the test's sight. The next `settle` throws it. */
  readonly faults: unknown[];
}

/** Until each attempt is parked, or answered and recorded. */
async function becomeStill({ kernel, world, faults }: Stage): Promise<void> {
  do {
    await turn();
    await kernel.context.committer.drain();
    await turn();
    if (faults.length > 0) throw faults.splice(0)[0];
  } while (await world.step());
}

export async function settle(stage: Stage): Promise<void> {
  for (let rounds = 0; rounds < ROUNDS_MAX; rounds++) {
    await becomeStill(stage);
    if (!(await stage.kernel.worker?.round())) return;
  }
  throw new Failure(
    `The program is still busy after ${showNumber(ROUNDS_MAX)} rounds in which no time has passed. Look in \`ledger\` for messages or effects that lead to each other without end.`,
  );
}

export async function advance(stage: Stage, ms: number): Promise<void> {
  const { kernel, clock } = stage;
  const end = clock.now() + ms;
  for (await settle(stage); clock.now() < end; await settle(stage))
    clock.moveTo(Math.min(end, clock.nextAlarm(), await readNextDue(kernel.context.database, clock.now())));
}
