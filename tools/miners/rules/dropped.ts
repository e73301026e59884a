// The rules that the log keeps, or nearly, and that are not given: each is counted, and the best supported are listed.
import { type DropReason, RULE_KINDS, type Rule, type RuleRequest, type Statement } from '@poly-lang/mine/shared';
import { measured } from './evidence.ts';

const LISTED_MAX = 2000;
/** Nearly anything is true of fewer cases. */
const WITNESSES_MIN = 5;

type DroppedRule = Rule & { readonly reason: DropReason };

export const inListedOrder = (a: Rule, b: Rule): number =>
  RULE_KINDS.indexOf(a.kind) - RULE_KINDS.indexOf(b.kind) || b.support - a.support;

export class Dropped {
  count = 0;
  readonly #request: RuleRequest;
  readonly #rules: DroppedRule[] = [];

  constructor(request: RuleRequest) {
    this.#request = request;
  }

  add(rule: Rule, reason: DropReason): void {
    this.count++;
    if (this.#rules.push({ ...rule, reason }) > 4 * LISTED_MAX) this.#trim();
  }

  /** Whether a rule holds of the cases that could break it. A short log is allowed one slip. */
  seemsToHold(occasions: number, broken: number): boolean {
    const { confidence, exact } = this.#request;
    const allowed = exact ? 0 : Math.max(1, (1 - confidence) * occasions);
    return occasions - broken >= WITNESSES_MIN && broken <= allowed;
  }

  /** For a rule that falls short of the confidence. */
  doubt(statement: Statement, support: number, broken: number, fitted = 0): void {
    if (this.seemsToHold(support, broken)) this.add({ ...statement, ...measured(support, broken, fitted) }, 'unproven');
  }

  #trim(): void {
    const rank = ({ reason }: DroppedRule): number => (reason === 'implied' ? 0 : 1);
    this.#rules.sort((a, b) => rank(a) - rank(b) || b.support - a.support).splice(LISTED_MAX);
  }

  list(): DroppedRule[] {
    this.#trim();
    return this.#rules.toSorted(inListedOrder);
  }
}
