// What the real rules remember of an instance. It is kept in the instance's row and moved on by each step, so the
// ledger is read only once for each change of the rules.
import { type RealRule, type RuleMemory, remember, type SeenStep } from '@poly-lang/gate';
import type { LedgerEvent, StepEvent } from '../ledger/events.ts';
import { chainPages } from '../ledger/snapshot.ts';
import type { InstanceRow, Trail } from '../store/rows.ts';
import { dispensably } from '../store/savepoint.ts';
import type { Work } from '../store/work.ts';
import type { RealRules } from './judged.ts';

/** The host program is nobody in particular, and nobody does a completion, a timer or a message. */
const seenStep = ({ seq, action, data, claims, cause, origin }: StepEvent): SeenStep => ({
  seq,
  action,
  data,
  claims,
  caller: origin.kind === 'dispatch' && cause.kind !== 'host' ? cause.name : undefined,
});

export function afterStep(
  rules: readonly RealRule[],
  memories: readonly RuleMemory[],
  event: LedgerEvent | StepEvent,
): readonly RuleMemory[] {
  if (event.type !== 'step' || event.stepKind !== 'accepted') return memories;
  const step = seenStep(event);
  return rules.map((rule, at) => remember(rule, memories[at], step));
}

async function fromLedger(work: Work, { id }: InstanceRow, rules: readonly RealRule[]): Promise<readonly RuleMemory[]> {
  let memories: readonly RuleMemory[] = rules.map(() => ({}));
  await dispensably(work.session, async () => {
    for await (const page of chainPages(work.session, id))
      for (const { body } of page) memories = afterStep(rules, memories, JSON.parse(body) as LedgerEvent);
  });
  for (const { event } of work.links) if (event.instance === id) memories = afterStep(rules, memories, event);
  return memories;
}

/** As of the instance's last step, which is `latest` if it has just been taken. */
export async function trailOf(
  work: Work,
  instance: InstanceRow,
  { rules, key }: RealRules,
  latest?: StepEvent,
): Promise<Trail> {
  const { seq } = instance;
  const before = latest ? seq - 1 : seq;
  const kept = before === 0 ? { key, seq: 0, memories: rules.map(() => ({})) } : instance.trail;
  if (kept?.key !== key || kept.seq !== before) return { key, seq, memories: await fromLedger(work, instance, rules) };
  return latest ? { key, seq, memories: afterStep(rules, kept.memories, latest) } : kept;
}
