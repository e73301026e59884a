// What a signer sees before signing. Commands, the library and the test kit all draft from this.

import { type Kernel, type Program, RuntimeError } from '@poly-lang/run';
import { type Authority, findIntent, governing, readAuthority, type Waiting, waitingOf } from '@poly-lang/run/gate';
import type { Keyrings } from '@poly-lang/trust';

export interface Sight {
  /** The store's id and time. */
  readonly store: string;
  readonly now: number;
  /** The build that was loaded, and the one whose limits hold. A name that either knows will do. */
  readonly programs: readonly Program[];
  readonly keyrings: Keyrings;
  authority(): Promise<Authority>;
  /** By its id, or the start of that. Rejects unless it waits. */
  waiting(named: string): Promise<Waiting>;
}

export function sightOf({ context }: Kernel): Promise<Sight> {
  const waiting: Sight['waiting'] = (named) =>
    context.look(async ({ session }) => {
      const intent = await findIntent(session, named);
      const found = await waitingOf(session, intent);
      if (found) return found;
      throw new RuntimeError(
        'not-found',
        `Intent ${intent.id} does not wait for a person: it is ${intent.outcome ?? intent.status}. See \`poly why ${intent.id}\`.`,
      );
    });
  return context.look(async (work) => ({
    store: work.rules.id,
    now: work.now,
    // A revocation must not wait for a governor that can no longer be trusted.
    programs: [context.program, await governing(context, work).catch(() => context.program)],
    keyrings: context.standing.keyrings(work),
    authority: () => context.look((later) => readAuthority(context, later)),
    waiting,
  }));
}
