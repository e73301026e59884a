import type { Environment } from './environment.ts';
import { examineSample } from './sample/sample.ts';
import { reasonToStop, Stopped } from './search/budget.ts';
import { type Heading, type MachineResult, Refusal, resultOf, type Subject, unexamined } from './subject.ts';

/** One whose turn comes after the time is up, or the check is interrupted, is not prepared at all. */
export async function examine(
  heading: Heading,
  prepare: () => Promise<Subject>,
  environment: Environment,
): Promise<MachineResult> {
  const { limits, host, sample } = environment;
  const stop = reasonToStop(limits, host);
  if (stop) return resultOf(heading, unexamined(heading, stop));
  try {
    const subject = await prepare();
    if (!sample) return resultOf(heading, await subject.examine());
    return resultOf(heading, await examineSample(heading, subject, sample, environment));
  } catch (error) {
    if (error instanceof Refusal) return { problems: [error.problem], assumptions: [], checked: null };
    if (error instanceof Stopped) return resultOf(heading, unexamined(heading, error));
    throw error;
  }
}
