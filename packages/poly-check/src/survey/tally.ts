import type { ActionCount, CheckCount } from '@poly-lang/core';
import { ACCEPTED, type StepLog, UNHANDLED } from '@poly-lang/lower';
import { type Marked, spansOfChecks } from './marks.ts';
import { handlersOf, type Written } from './outline.ts';

/** Counts the steps of a marked machine. */
export class Tally {
  private readonly marked: Marked;
  private readonly offered: Float64Array;
  private readonly accepted: Float64Array;
  /** By action, and then by reason. */
  private readonly turnedAway: number[][];
  private readonly reached: Float64Array;
  private readonly rejected: Float64Array;

  constructor(marked: Marked) {
    const { actions } = marked.module.description;
    this.marked = marked;
    [this.offered, this.accepted] = [0, 1].map(() => new Float64Array(actions.length));
    [this.reached, this.rejected] = [0, 1].map(() => new Float64Array(marked.sites.length));
    this.turnedAway = actions.map(() => []);
  }

  /** The step that has just filled `log`, taken `weight` times. */
  count(action: number, outcome: number, log: StepLog, weight: number): void {
    const last = this.marked.drain(log, this.reached, weight);
    this.offered[action] += weight;
    if (outcome === ACCEPTED) this.accepted[action] += weight;
    else if (last >= 0) this.rejected[last] += weight;
    else if (outcome !== UNHANDLED) this.turnedAway[action][outcome] = (this.turnedAway[action][outcome] ?? 0) + weight;
  }

  actions(written: Written): ActionCount[] {
    const { module, sites } = this.marked;
    const { decl, locate } = written;
    const regions = handlersOf(written);
    const spans = new Map(
      decl.items.flatMap((item) =>
        item.kind === 'handler' ? [[item.action.text, spansOfChecks(item.body)] as const] : [],
      ),
    );
    const checks = module.description.actions.map((): CheckCount[] => []);
    for (const [site, { action, kind, reason }] of sites.entries()) {
      const span = spans.get(module.description.actions[action].name)?.[checks[action].length] ?? decl.span;
      checks[action].push({
        kind,
        reason,
        region: locate(span),
        reached: this.reached[site],
        rejected: this.rejected[site],
      });
    }
    return module.description.actions.map(({ name, handled }, action) => ({
      name,
      region: regions.get(name) ?? locate(decl.span),
      handled,
      offered: this.offered[action],
      accepted: this.accepted[action],
      turnedAway: this.turnedAway[action].flatMap((count, reason) => ({ reason: module.reasons[reason], count })),
      checks: checks[action],
    }));
  }
}
