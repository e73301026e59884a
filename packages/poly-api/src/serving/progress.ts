// What `send` and `show` add when an instance is not getting on: the cause, and the command that tells more.
import { printable, showCount } from '@poly-lang/core';
import type { InstanceView } from '@poly-lang/run';
import { outdatedGovernor } from '@poly-lang/run/gate';
import { readSetbacks, type Setback } from '@poly-lang/run/operate';
import type { Session } from './session.ts';

function setbackLine({ intent: { id, kind, outcome }, reason }: Setback): string {
  const fate = outcome === null ? 'has not succeeded yet' : `ended as ${outcome}, and the machine has not moved since`;
  return printable(`${kind} ${fate}: ${reason.replace(/\.$/, '')}. See \`poly why ${id}\`.`);
}

export function escalatedLines({ intents }: InstanceView): string[] {
  const count = intents.filter(({ status }) => status === 'escalated').length;
  return count > 0 ? [`Waiting for a person: ${showCount(count, 'effect')}. See \`poly inbox\`.`] : [];
}

/** Someone who has just admitted a stricter policy would take it to be in force. */
export async function outdatedLines({ kernel }: Session): Promise<string[]> {
  const build = (await outdatedGovernor(kernel.context))?.slice(0, 12);
  return build
    ? [
        `No worker has started on the admitted build, so the policies and limits of build ${build} still hold. Restart \`poly run\`, or your service.`,
      ]
    : [];
}

/** The reasons come from events, which only a person may read. */
export async function setbackLines({ kernel, caller }: Session, { id }: InstanceView): Promise<string[]> {
  if (caller.kind !== 'person') return [];
  return (await readSetbacks(kernel.context.database.reader, id)).map(setbackLine);
}
