// Reads every event once, in order. An instance is followed up to its first flaw.
import { Failure } from '@poly-lang/core';
import { sha256 } from '@poly-lang/trust';
import { RuntimeError } from '../../errors.ts';
import type { LedgerEvent } from '../events.ts';
import { type EventRow, eventPages, parsed } from '../snapshot.ts';
import { Flaw } from './audit.ts';
import { beginLife, endLife, followEvent, type Life, type Surroundings } from './life.ts';

interface Chain {
  readonly instance: string;
  last?: { readonly event: LedgerEvent; readonly hash: string };
  /** Absent before the first event, and where its build cannot be opened. */
  life?: Life;
  isBroken: boolean;
}

function linked({ instance, last }: Chain, { position, hash, body }: EventRow): LedgerEvent {
  const next = (last?.event.position ?? 0) + 1;
  if (position !== next)
    throw new Flaw(
      'dropped',
      position === next + 1 ? `event ${next} is gone` : `event ${position} is where ${next} belongs`,
    );
  const event = sha256(String(body)) === hash ? parsed<LedgerEvent>(body) : undefined;
  if (!event) throw new Flaw('edited', 'it does not have its hash');
  if (event.instance !== instance) throw new Flaw('edited', 'it is an event of another instance');
  if (event.position !== position)
    throw new Flaw(
      'reordered',
      `event ${event.position} is in its place: events were reordered, or dropped and renumbered`,
    );
  if (event.prev !== (last?.hash ?? null))
    throw new Flaw('edited', 'it does not follow from the event before it, so one of the two was replaced');
  return event;
}

export async function walkChains(around: Surroundings, onProgress: (events: number) => void): Promise<void> {
  const { audit, rows } = around;

  function stop(chain: Chain, position: number | undefined, error: unknown): void {
    if (error instanceof RuntimeError && error.code === 'unavailable') throw error;
    const { instance } = chain;
    audit.unfollowed.add(instance);
    chain.life = undefined;
    if (error instanceof Failure) {
      audit.doubt(`Some instances were not replayed. ${error.message}`);
      return;
    }
    chain.isBroken = true;
    // Anything else was thrown by code that took the event's form for granted.
    const flaw = error instanceof Flaw ? error : new Flaw('edited', 'it is not in the form that the runtime writes');
    audit.find({ kind: flaw.kind, instance, position, message: flaw.message });
  }

  async function take(chain: Chain, row: EventRow): Promise<void> {
    try {
      const event = linked(chain, row);
      chain.last = { event, hash: row.hash };
      if (event.position === 1) chain.life = await beginLife(around, event);
      else if (chain.life) await followEvent(around, chain.life, event);
    } catch (error) {
      stop(chain, row.position, error);
    }
  }

  function end(chain: Chain | undefined): void {
    if (!chain?.life || !chain.last) return;
    try {
      endLife(around, chain.life, chain.last.event, chain.last.hash);
    } catch (error) {
      stop(chain, chain.last.event.position, error);
    }
  }

  let chain: Chain | undefined;
  for await (const page of eventPages(audit.session)) {
    for (const row of page) {
      if (row.instance !== chain?.instance) {
        end(chain);
        chain = { instance: row.instance, isBroken: false };
        audit.counts.instances++;
      }
      if (!chain.isBroken) await take(chain, row);
    }
    await rows.flush();
    audit.counts.events += page.length;
    onProgress(audit.counts.events);
  }
  end(chain);
}
