// What the parts of a verification share.
import type { Snapshot } from '../snapshot.ts';
import type { LedgerFinding, LedgerFindingKind } from './report.ts';

const [FINDINGS_MAX, DOUBTS_MAX] = [1000, 100];

export interface Audit extends Snapshot {
  readonly findings: LedgerFinding[];
  readonly doubts: Set<string>;
  /** Instances whose events were not followed to their end, so that nothing is known of their rows. */
  readonly unfollowed: Set<string>;
  readonly counts: Record<'findings' | 'instances' | 'events' | 'replayed' | 'roots', number>;
  /** One change shows in many places, so each kind is told once for an instance. */
  find(finding: LedgerFinding): void;
  doubt(message: string): void;
}

export function startAudit(snapshot: Snapshot): Audit {
  const [findings, doubts, told] = [[] as LedgerFinding[], new Set<string>(), new Set<string>()];
  const counts = { findings: 0, instances: 0, events: 0, replayed: 0, roots: 0 };
  return {
    ...snapshot,
    findings,
    doubts,
    unfollowed: new Set(),
    counts,
    find(finding) {
      const key = `${finding.kind} ${finding.instance ?? finding.message}`;
      if (told.has(key)) return;
      told.add(key);
      if (counts.findings++ < FINDINGS_MAX) findings.push(finding);
    },
    doubt(message) {
      if (doubts.size < DOUBTS_MAX) doubts.add(message);
    },
  };
}

/** Ends the following of one instance, at the event in hand. */
export class Flaw extends Error {
  readonly kind: LedgerFindingKind;
  constructor(kind: LedgerFindingKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function lawful(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Flaw('unlawful', otherwise);
}

export const shown = (json: unknown): string => String(JSON.stringify(json)).slice(0, 200);
