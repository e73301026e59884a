// What `poly ledger export` writes. An instance is a case and an accepted step an event; all else is passed over.
import { isObject, type Json, type JsonObject } from '@poly-lang/core';
import type { Collector } from './collector.ts';
import { LogFault } from './faults.ts';

export interface LedgerReader {
  /** Null for a line that is not an event of the log. */
  recordOf(json: JsonObject, line: number): JsonObject | null;
  finish(): void;
}

function timeOf(at: Json): string | null {
  const date = new Date(typeof at === 'number' ? at : Number.NaN);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}

/** Null unless this first line is that of an export. */
export function ledgerReader(first: JsonObject, line: number, { options, notes }: Collector): LedgerReader | null {
  if (first.ledger !== 'poly' || first.format === undefined) return null;
  if (first.format !== 1) throw new LogFault(line, 'this ledger was exported by a newer Poly. Use that one.');
  const machines = new Set<string>();
  let [isWanted, isWhole] = [true, false];

  function noteMachine(name: string, at: number): void {
    isWanted = options.machine === undefined || `.${name}`.endsWith(`.${options.machine}`);
    if (!isWanted || machines.has(name) || machines.add(name).size !== 2) return;
    const several = `this ledger has instances of ${[...machines].join(' and of ')}`;
    // Only a replay keeps text, and it is through one machine.
    if (options.keepsText) throw new LogFault(at, `${several}. Pick one with \`--machine NAME\`.`);
    notes.add(at, `${several}, which are mined together; \`poly ledger export --machine\` gives one`);
  }

  return {
    recordOf({ event, end }, at) {
      isWhole = end !== undefined;
      if (!isObject(event)) return null;
      if (event.type === 'created') noteMachine(String(event.machine), at);
      if (!isWanted || event.type !== 'step' || event.stepKind !== 'accepted') return null;
      const { instance, action, seq, data, claims, cause } = event;
      // The host program is nobody in particular, and claims say better who it was.
      const caller = isObject(cause) && cause.kind !== 'host' && !claims ? cause.name : null;
      return { instance, action, at: timeOf(event.at), seq, data, claims: claims ?? null, caller };
    },
    finish() {
      if (!isWhole) throw new LogFault(null, 'this ledger export is cut short. Export it again.');
    },
  };
}
