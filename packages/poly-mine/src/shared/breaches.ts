// What each kind of rule means: whether one case breaks it.
import { type CompactLog, caseCount, cursorOver, NOBODY, traceOf } from './compact-log.ts';
import type { Statement } from './rule.ts';

/** Where each activity first and last occurs in one case, or -1. That decides every rule about order. */
export class Outline {
  readonly first: Int32Array;
  readonly last: Int32Array;
  readonly present: number[] = [];

  constructor(activities: number) {
    this.first = new Int32Array(activities).fill(-1);
    this.last = new Int32Array(activities).fill(-1);
  }

  read(trace: ArrayLike<number>): this {
    const { first, last, present } = this;
    for (const activity of present) first[activity] = last[activity] = -1;
    present.length = 0;
    for (let at = 0; at < trace.length; at++) {
      const activity = trace[at];
      if (first[activity] < 0) {
        first[activity] = at;
        present.push(activity);
      }
      last[activity] = at;
    }
    return this;
  }
}

/** False for the kinds that need more than the order of activities. */
export function breaksOrder(rule: Statement, { first, last }: Outline): boolean {
  switch (rule.kind) {
    case 'before':
      return first[rule.b] >= 0 && (first[rule.a] < 0 || first[rule.a] > first[rule.b]);
    case 'followed-by':
      return last[rule.a] > last[rule.b];
    case 'at-most-once':
      return first[rule.a] < last[rule.a];
    case 'never-both':
      return first[rule.a] >= 0 && first[rule.b] >= 0;
    case 'never-after':
      return first[rule.b] >= 0 && last[rule.a] > first[rule.b];
    case 'bounds':
    case 'different-people':
      return false;
  }
}

type Judge = (outline: Outline, start: number) => boolean;

function judgeOf(rule: Statement, { steps, people, numbers }: CompactLog): Judge {
  if (rule.kind === 'bounds') {
    const valueAt = cursorOver(numbers.filter(({ name }) => name === rule.field)[0]);
    return ({ first, last }, start) => {
      for (let event = start + first[rule.a]; event <= start + last[rule.a]; event++) {
        const value = steps[event] === rule.a ? valueAt(event) : Number.NaN;
        if (value < rule.min || value > rule.max) return true;
      }
      return false;
    };
  }
  if (rule.kind !== 'different-people') return (outline) => breaksOrder(rule, outline);
  return ({ first, last }, start) => {
    let latest = NOBODY;
    for (let event = start + first[rule.a]; event <= start + last[rule.b]; event++) {
      if (steps[event] === rule.a) latest = people[event];
      else if (steps[event] === rule.b && latest !== NOBODY && people[event] === latest) return true;
    }
    return false;
  };
}

/** The cases that break any rule, each with the positions of those rules. */
export function* breaches(log: CompactLog, rules: readonly Statement[]): Generator<[at: number, broken: number[]]> {
  const judges = rules.map((rule) => judgeOf(rule, log));
  const triggered = log.activities.map((): number[] => []);
  for (const [at, rule] of rules.entries()) triggered[rule.kind === 'before' ? rule.b : rule.a].push(at);
  const outline = new Outline(log.activities.length);
  for (let at = 0; at < caseCount(log); at++) {
    const broken: number[] = [];
    for (const activity of outline.read(traceOf(log, at)).present)
      for (const rule of triggered[activity]) if (judges[rule](outline, log.starts[at])) broken.push(rule);
    if (broken.length > 0) yield [at, broken.sort((a, b) => a - b)];
  }
}
