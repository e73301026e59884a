import { RuntimeError } from '../errors.ts';
import type { Filing } from '../gate/filing.ts';
import { noSuch } from '../kernel/programs.ts';
import type { Repaired } from '../ledger/events.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import { liftHolds } from './holds.ts';
import type { Pause } from './records.ts';

/** The store has a `once per` entry for each kind of every build that it has had. */
export function refuseUnknownKind({ oncePer }: Rules, kind: string | null): void {
  const kinds = oncePer.map(([each]) => each);
  if (kind !== null && !kinds.includes(kind))
    throw new RuntimeError('bad-request', `There is no kind ${noSuch(kind, kinds)}`);
}

export async function pause({ work }: Filing, { kind, reason }: Pause, { by }: Repaired): Promise<void> {
  const { rules } = work;
  refuseUnknownKind(rules, kind);
  const others = rules.paused?.filter((each) => each.kind !== kind) ?? [];
  await writeRules(work, { ...rules, paused: [...others, { kind, by, reason, since: work.now }] });
}

export function refusePartialResumption(rules: Rules, kind: string | null): void {
  if (kind !== null && rules.paused?.some((each) => each.kind === null)) {
    throw new RuntimeError(
      'conflict',
      'Every kind is paused, and only `poly resume` with no kind lifts that. Afterwards, pause those that should wait.',
    );
  }
}

export async function resume({ work }: Filing, { kind }: Pause): Promise<void> {
  const { rules } = work;
  refuseUnknownKind(rules, kind);
  refusePartialResumption(rules, kind);
  function others<Each extends { readonly kind: string | null }>(all: readonly Each[] = []): Each[] | undefined {
    const left = all.filter((each) => kind !== null && each.kind !== kind);
    return left.length > 0 ? left : undefined;
  }
  await liftHolds(work, { ...rules, paused: others(rules.paused), unauthorized: others(rules.unauthorized) });
}
