// A step says only why it was rejected, and two `require`s may give one reason. So the survey runs a copy of the machine
// in which each check first cancels a timer of its own. That changes no state, and shows in the log what was reached.
import type { Block, Span } from '@poly-lang/core';
import type { TypedBlock, TypedMachine, TypedStmt } from '@poly-lang/lang';
import { intentLayout, loadModule, lower, type MachineModule, type StepLog, widthOfAll } from '@poly-lang/lower';

export interface Site {
  readonly action: number;
  readonly kind: 'require' | 'reject';
  readonly reason: string;
}

export interface Marked {
  readonly module: MachineModule;
  /** In text order within each action. */
  readonly sites: readonly Site[];
  /** Adds `weight` for each check that the last step reached, and gives the last of them, or -1. The log is left blank. */
  drain(log: StepLog, reached: Float64Array, weight: number): number;
}

/** No intent starts with this. A rejected step does not say how much of the log it wrote, so the rest must be blank. */
export const BLANK = -1;

/** No timer of a program has a digit first. */
const siteOf = (timer: string): number => (/^\d/.test(timer) ? Number(timer) : -1);

export async function withMarks(machine: TypedMachine): Promise<Marked> {
  const sites: Site[] = [];
  const mark = (block: TypedBlock, action: number): TypedBlock =>
    block.flatMap((stmt): TypedStmt[] => {
      switch (stmt.kind) {
        case 'require':
        case 'reject': {
          const name = String(sites.push({ action, kind: stmt.kind, reason: stmt.reason }) - 1);
          return [{ kind: 'cancel', timer: { name, index: null }, span: stmt.span }, stmt];
        }
        case 'if':
          return [{ ...stmt, consequent: mark(stmt.consequent, action), alternate: mark(stmt.alternate, action) }];
        case 'match':
          return [{ ...stmt, arms: stmt.arms.map((arm) => ({ ...arm, body: mark(arm.body, action) })) }];
        case 'for':
          return [{ ...stmt, body: mark(stmt.body, action) }];
        default:
          return [stmt];
      }
    });
  const handlers = machine.handlers.map((body, action) => body && mark(body, action));
  const module = await loadModule(lower({ ...machine, handlers }).source);
  const lengths = Int32Array.from(module.intentForms, (form) => 1 + widthOfAll(intentLayout(module, form)));
  const siteOfForm = Int32Array.from(module.intentForms, (form) =>
    form.kind === 'cancel' ? siteOf(form.timer.name) : -1,
  );

  function drain({ intents }: StepLog, reached: Float64Array, weight: number): number {
    let last = -1;
    for (let at = 0; at < intents.length && intents[at] !== BLANK; ) {
      const form = intents[at];
      if (siteOfForm[form] >= 0) {
        last = siteOfForm[form];
        reached[last] += weight;
      }
      for (const end = at + lengths[form]; at < end; at++) intents[at] = BLANK;
    }
    return last;
  }
  return { module, sites, drain };
}

/** Where the sites of one handler are written, in the same order. */
export function spansOfChecks(block: Block): Span[] {
  return block.flatMap((stmt) => {
    if (stmt.kind === 'require' || stmt.kind === 'reject') return [stmt.span];
    if (stmt.kind === 'if') return spansOfChecks([...stmt.consequent, ...stmt.alternate]);
    if (stmt.kind === 'match') return spansOfChecks(stmt.arms.flatMap(({ body }) => body));
    return stmt.kind === 'for' ? spansOfChecks(stmt.body) : [];
  });
}
