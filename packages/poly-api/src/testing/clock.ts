import { UsageError } from '@poly-lang/core';
import type { Clock } from '@poly-lang/run';

/** Fixed, so that a test of a daily or monthly limit does not depend on when it is run. */
const START = '2030-01-01T00:00:00Z';

export interface TestClock extends Clock {
  /** Infinity if there is none. */
  nextAlarm(): number;
  /** Rings the alarms that are then due. */
  moveTo(time: number): void;
}

export function createTestClock(start: Date | string | number = START): TestClock {
  let now = start === null ? Number.NaN : new Date(start).getTime();
  if (!(now >= 0)) throw new UsageError(`\`now\` must be a Date, or a time since 1970 such as '${START}'.`);
  const alarms = new Set<{ readonly at: number; readonly ring: () => void }>();
  return {
    now: () => now,
    elapsed: () => now,
    alarm(ms, ring) {
      const alarm = { at: now + Math.ceil(ms), ring };
      alarms.add(alarm);
      return () => void alarms.delete(alarm);
    },
    nextAlarm: () => Math.min(...[...alarms].map(({ at }) => at)),
    moveTo(time) {
      now = time;
      for (const alarm of alarms) if (alarm.at <= now && alarms.delete(alarm)) alarm.ring();
    },
  };
}
