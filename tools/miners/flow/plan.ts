// Decides how each rule becomes a property. One that the phases already keep is stated without any more state. The
// others get a flag or a person's name, the best supported first, for as long as the check stays quick.
import { type BoundsStatement, type CompactLog, lowerBound, type Rule } from '@poly-lang/mine/shared';
import { type Automaton, reachable, statesAfter } from './automaton.ts';
import { type Flag, type Guard, guardsOf, type Product, productOf, statesWith, waysOut } from './memory.ts';

/** States times offers times properties: about two seconds of checking. */
const WORK_MAX = 60_000_000;
const STATES_MAX = 50_000;
const PROPERTIES_MAX = 1000;
/** In all the properties together, which must fit in one file. */
const PHASES_LISTED_MAX = 4000;
const PARAMETERS_MAX = 3;
const PROVISIONAL_PEOPLE_MAX = 3;
const UNANSWERED_SHARE_MAX = 0.04;
/** Each try that fails costs a whole search. */
const FAILED_TRIES_MAX = 6;

export type Form =
  /** By the effects that the two activities emit. */
  | { readonly as: 'path' }
  /** For each guard, the phases that are sure to come after its activity if it is wanted, and that may if not. */
  | { readonly as: 'phases'; readonly sets: readonly (readonly number[])[] }
  | { readonly as: 'guards' | 'bounds' | 'people' | 'ending' }
  | { readonly as: 'liveness'; readonly fair: readonly number[] }
  | { readonly as: 'unstated'; readonly why: string };

export interface Plan {
  readonly phases: Automaton;
  /** The phase that accepts nothing, or -1. */
  readonly terminal: number;
  readonly flags: readonly Flag[];
  /** The activities whose last person is remembered. */
  readonly held: ReadonlySet<number>;
  readonly forms: readonly Form[];
  readonly product: Product;
}

const unstated = (why: string): Form => ({ as: 'unstated', why });
const TOO_LARGE = unstated('it would make the machine too large to check quickly');

function whyNoParameter(
  { a, field, min, max }: BoundsStatement,
  { numbers, steps }: CompactLog,
  occurrences: number,
): string | null {
  const [{ events, values }] = numbers.filter(({ name }) => name === field);
  const own = values.filter((_, at) => steps[events[at]] === a);
  if (own.length < occurrences / 2) return 'most events of its activity lack that field';
  const fits = Number.isSafeInteger(min - 1) && Number.isSafeInteger(max + 1);
  const isWhole = fits && own.every((value) => Number.isInteger(value) || value < min || value > max);
  return isWhole ? null : 'Poly has only whole numbers, of up to 53 bits';
}

/** Null if some run of the phases breaks the rule. */
function byPhases(rule: Rule, phases: Automaton): Form | null {
  const guards = guardsOf(rule);
  const sets: number[][] = [];
  for (const { activity, did, wanted } of guards) {
    const risky = wanted ? reachable(phases, [0], did) : statesAfter(phases, did);
    if ([...risky].some((phase) => phases[phase].has(activity))) return null;
    sets.push([...phases.keys()].filter((phase) => risky.has(phase) !== wanted));
  }
  // A step that emits must change the state.
  const loops = (activity: number): boolean => phases.some((edges, phase) => edges.get(activity) === phase);
  const isCounted = rule.kind === 'at-most-once' || (rule.kind === 'before' && !loops(rule.a) && !loops(rule.b));
  return isCounted ? { as: 'path' } : { as: 'phases', sets };
}

interface Draft {
  readonly flags: readonly Flag[];
  readonly guards: readonly Guard[];
  readonly held: ReadonlySet<number>;
  readonly bounded: readonly number[];
}

function offersOf({ held, bounded }: Draft, size: number): number {
  const offers = Array.from({ length: size }, (_, activity): number => (held.has(activity) ? held.size + 1 : 1));
  for (const activity of bounded) offers[activity] *= 4;
  return offers.reduce((a, b) => a + b, 0);
}

function withGuards(draft: Draft, guards: readonly Guard[]): Draft {
  const missing = guards.filter(
    ({ did }) => !draft.flags.some(({ setBy, clearedBy }) => setBy[0] === did && clearedBy === undefined),
  );
  const flags = missing.length > 0 ? [...draft.flags, ...missing.map(({ did }) => ({ setBy: [did] }))] : draft.flags;
  return { ...draft, flags, guards: [...draft.guards, ...guards] };
}

const PRIORITY = { bounds: 1, 'different-people': 2, 'followed-by': 3 } as Readonly<Record<string, number>>;

export function planOf(phases: Automaton, rules: readonly Rule[], log: CompactLog): Plan {
  const size = log.activities.length;
  const terminal = phases.length > 1 ? phases.findIndex((edges) => edges.size === 0) : -1;
  const learnt = new Set(phases.flatMap((edges) => [...edges.keys()]));
  const occurrences = new Uint32Array(size);
  for (const activity of log.steps) occurrences[activity]++;
  const stepsMax = WORK_MAX / (Math.min(rules.length, PROPERTIES_MAX) + 20);
  const search = ({ flags, guards }: Draft, statesMax: number): Product | null =>
    productOf(phases, flags, guards, statesMax);
  let draft: Draft = { flags: [], guards: [], held: new Set(), bounded: [] };
  let product: Product = { edges: phases, phaseOf: [...phases.keys()], flagsOf: phases.map(() => 0n) };
  let failedTries = 0;

  /** The product, if the check of this draft would be quick. */
  const tried = (next: Draft): Product | null => {
    const statesMax = Math.min(STATES_MAX, stepsMax / offersOf(next, size));
    const isSame = next.flags === draft.flags;
    if (!isSame && failedTries === FAILED_TRIES_MAX) return null;
    const found = isSame ? product : search(next, statesMax);
    if (!found) failedTries++;
    const mayHold = [...next.held].map((activity) => statesAfter(phases, activity));
    const people = phases.map((_, phase) => (next.held.size + 1) ** mayHold.filter((set) => set.has(phase)).length);
    return found && found.phaseOf.reduce((sum, phase) => sum + people[phase], 0) <= statesMax ? found : null;
  };
  const adopt = (next: Draft, form: Form, found = tried(next)): Form => {
    if (!found) return TOO_LARGE;
    [draft, product] = [next, found];
    return form;
  };
  let phasesListed = 0;
  const affordable = (form: Form | null): Form | null => {
    if (form?.as !== 'phases') return form;
    phasesListed += form.sets.reduce((sum, { length }) => sum + Math.min(length, 2 * (phases.length - length)), 0);
    return phasesListed <= PHASES_LISTED_MAX ? form : null;
  };
  /** By the activity that is owed. Its rules share a flag, and so a form. */
  const debts = new Map<number, Form>();
  const answered = (a: number, b: number): Form => {
    const others = draft.flags.filter(({ clearedBy }) => clearedBy !== b);
    const setBy = [...(draft.flags.find(({ clearedBy }) => clearedBy === b)?.setBy ?? []), a];
    const next = { ...draft, flags: [...others, { setBy, clearedBy: b }] };
    const found = tried(next);
    if (!found) return TOO_LARGE;
    const owing = statesWith(found, others.length);
    const fair = waysOut(found, owing);
    if (!fair && (terminal < 0 || owing.some((state) => found.phaseOf[state] === terminal)))
      return unstated('the machine can put the second activity off for ever, or end without it');
    const form: Form = fair ? { as: 'liveness', fair } : { as: 'ending' };
    debts.set(b, form);
    return adopt(next, form, found);
  };
  const formOf = (rule: Rule): Form => {
    if (rule.tolerated) return unstated('the cases that break it take a regular path, which the machine keeps');
    if (!learnt.has(rule.a) || ('b' in rule && !learnt.has(rule.b)))
      return unstated('every case with one of its activities breaks some rule, so the machine lacks that activity');
    switch (rule.kind) {
      case 'followed-by':
        if (lowerBound(rule.broken, rule.support) > UNANSWERED_SHARE_MAX)
          return unstated('too many cases end without the second activity');
        return answered(rule.a, rule.b);
      case 'different-people': {
        const held = new Set([...draft.held, rule.a, rule.b]);
        return rule.provisional && held.size > PROVISIONAL_PEOPLE_MAX
          ? TOO_LARGE
          : adopt({ ...draft, held }, { as: 'people' });
      }
      case 'bounds': {
        const why = whyNoParameter(rule, log, occurrences[rule.a]);
        if (why) return unstated(why);
        if (draft.bounded.filter((activity) => activity === rule.a).length === PARAMETERS_MAX) return TOO_LARGE;
        return adopt({ ...draft, bounded: [...draft.bounded, rule.a] }, { as: 'bounds' });
      }
      default:
        return affordable(byPhases(rule, phases)) ?? adopt(withGuards(draft, guardsOf(rule)), { as: 'guards' });
    }
  };

  const rank = (at: number): number => (rules[at].provisional ? 4 : (PRIORITY[rules[at].kind] ?? 0));
  const forms = rules.map(() => TOO_LARGE);
  let stated = 0;
  for (const at of [...rules.keys()].sort((x, y) => rank(x) - rank(y) || rules[y].support - rules[x].support)) {
    if (stated < PROPERTIES_MAX) forms[at] = formOf(rules[at]);
    if (forms[at].as !== 'unstated') stated++;
  }
  for (const [at, rule] of rules.entries())
    if (rule.kind === 'followed-by' && forms[at].as !== 'unstated') forms[at] = debts.get(rule.b) ?? forms[at];
  return {
    phases,
    terminal,
    flags: draft.flags,
    held: draft.held,
    forms,
    product: search(draft, Number.POSITIVE_INFINITY) ?? product,
  };
}
