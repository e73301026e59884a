import { isTerminal } from '../kernel/evaluate.ts';
import { record } from '../ledger/events.ts';
import type { Committer } from '../store/committer.ts';
import type { Work } from '../store/work.ts';
import { type Candidate, type Stay, whyBusy } from './candidates.ts';

const CHANGED: Stay = { code: 'changed', reason: 'it, or one deployed with it, changed while it was being judged' };

export const isToMove = ({ row, machine }: Candidate): boolean =>
  !row.terminal && !row.abandoned && row.build !== machine.build.digest;

/** All or none. Whatever an instance does adds an event, so an unchanged head means that the judgement still holds. */
export function moveTogether(committer: Committer, candidates: readonly Candidate[]): Promise<Stay | undefined> {
  async function run(work: Work): Promise<Stay | undefined> {
    for (const { row } of candidates) {
      if ((await work.get('instances', row.id))?.head !== row.head) return CHANGED;
      // A message to it is written under its sender's lock, and not its own.
      const busy = await whyBusy(work.session, row.id);
      if (busy) return busy;
    }
    for (const { row, machine, state } of candidates.filter(isToMove)) {
      const [build, terminal] = [machine.build.digest, isTerminal(machine.module, row.id, state)];
      record(work, { ...row, build, state, terminal }, { type: 'upgraded', from: row.build, build, state });
    }
    return undefined;
  }
  return committer.commit({ name: 'upgrade', instances: candidates.map(({ row }) => row.id), run });
}
