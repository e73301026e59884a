// Whoever does `b` is not the one who last did `a`.
import { type CompactLog, caseCount, lowerBound, NOBODY, type Rule, type RuleRequest } from '@poly-lang/mine/shared';
import type { Dropped } from './dropped.ts';
import { evidenceOf, isBelowChance, isTooCommonForSlips } from './evidence.ts';

/** Chance explains no meeting where it would give less than one. Below `sure`, only a lack of any difference counts. */
const EXPECTED = { min: 1, sure: 5 } as const;
/** Teams that share less than this of their work are different teams. */
const OVERLAP_MIN = 0.25;
/** In a long log the least difference is beyond chance, so it must also be this large. */
const DIFFERENCE_MAX = 0.75;
/** Two steps that never had one person are kept apart provisionally when luck would do that less often than this. */
const LUCK_MAX = 0.2;

/** For each activity, each person's share of it. */
function sharesOf({ activities, steps, people }: CompactLog): Map<number, number>[] {
  const counts = activities.map(() => new Map<number, number>());
  const totals = new Uint32Array(activities.length);
  people.forEach((person, event) => {
    if (person === NOBODY) return;
    counts[steps[event]].set(person, (counts[steps[event]].get(person) ?? 0) + 1);
    totals[steps[event]]++;
  });
  for (const [activity, each] of counts.entries())
    for (const [person, count] of each) each.set(person, count / totals[activity]);
  return counts;
}

function chanceOfSame(a: ReadonlyMap<number, number>, b: ReadonlyMap<number, number>): number {
  if (a.size > b.size) return chanceOfSame(b, a);
  let chance = 0;
  for (const [person, share] of a) chance += share * (b.get(person) ?? 0);
  return chance;
}

/** A handover is a known person's `b` after a known person's `a`, and a meeting one where they are the same. */
type Handovers = Record<'handovers' | 'meetings' | 'support' | 'broken', Uint32Array>;

/** At `a * size + b`. `support` and `broken` count the cases that have a handover, and a meeting. */
function countHandovers(log: CompactLog): Handovers {
  const { activities, steps, people, starts } = log;
  const size = activities.length;
  const [handovers, meetings, support, broken, supportedIn, brokenIn] = Array.from(
    { length: 6 },
    () => new Uint32Array(size * size),
  );
  const [latest, seenIn] = [new Int32Array(size), new Uint32Array(size)];
  for (let number = 1; number <= caseCount(log); number++) {
    const seen: number[] = [];
    for (let event = starts[number - 1]; event < starts[number]; event++) {
      const [b, person] = [steps[event], people[event]];
      for (const a of seen) {
        if (a === b || person === NOBODY || latest[a] === NOBODY) continue;
        const at = a * size + b;
        handovers[at]++;
        if (supportedIn[at] !== number) support[at]++;
        supportedIn[at] = number;
        if (latest[a] !== person) continue;
        meetings[at]++;
        if (brokenIn[at] !== number) broken[at]++;
        brokenIn[at] = number;
      }
      if (seenIn[b] !== number) seen.push(b);
      seenIn[b] = number;
      latest[b] = person;
    }
  }
  return { handovers, meetings, support, broken };
}

/** Far more meetings than chance gives, and still few, are the slips of a rule in a very large team. */
function isLikeChance(meetings: number, expected: number): boolean {
  const differs = (less: number, more: number): boolean => isBelowChance(less, more) && less < DIFFERENCE_MAX * more;
  const fewest = expected < EXPECTED.sure ? DIFFERENCE_MAX * expected : 1;
  return (
    expected >= EXPECTED.min && meetings >= fewest && !differs(meetings, expected) && !differs(2 * expected, meetings)
  );
}

export function peopleRules(log: CompactLog, request: RuleRequest, dropped: Dropped): Rule[] {
  if (log.people.length === 0) return [];
  const size = log.activities.length;
  const { handovers, meetings, support, broken } = countHandovers(log);
  const shares = sharesOf(log);
  const concentration = shares.map((each) => chanceOfSame(each, each));
  const rules: Rule[] = [];
  for (let at = 0; at < support.length; at++) {
    const evidence = evidenceOf(support[at], broken[at], request);
    const [a, b] = [Math.floor(at / size), at % size];
    if (!evidence) dropped.doubt({ kind: 'different-people', a, b }, support[at], broken[at]);
    if (!evidence && (broken[at] > 0 || support[at] === 0)) continue;
    const chance = chanceOfSame(shares[a], shares[b]);
    if (!evidence) {
      const unproven = { support: support[at], broken: 0, confidence: lowerBound(support[at], support[at]) };
      if ((1 - chance) ** support[at] < LUCK_MAX)
        rules.push({ kind: 'different-people', a, b, ...unproven, provisional: true });
      continue;
    }
    // In a large team that shares both steps, two people differ nearly always with no rule at all.
    const isOneTeam = chance >= OVERLAP_MIN * Math.sqrt(concentration[a] * concentration[b]);
    const rule: Rule = { kind: 'different-people', a, b, ...evidence };
    if (isOneTeam && isLikeChance(meetings[at], chance * handovers[at])) dropped.add(rule, 'chance');
    else rules.push(isTooCommonForSlips(broken[at], caseCount(log)) ? { ...rule, tolerated: true } : rule);
  }
  return rules;
}
