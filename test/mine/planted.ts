// Plants a bound and a separation of people in walks, works out their rules about order naively, and adds noise.

/** Whether the rule applies to a list of activities, and whether it holds of it. */
export const MEANINGS = {
  before: (t, a, b) => [t.includes(b), t.every((x, at) => x !== b || t.slice(0, at).includes(a))],
  'followed-by': (t, a, b) => [t.includes(a), t.every((x, at) => x !== a || t.slice(at + 1).includes(b))],
  'at-most-once': (t, a) => [t.includes(a), t.filter((x) => x === a).length <= 1],
  'never-both': (t, a, b) => [t.includes(a) || t.includes(b), !(t.includes(a) && t.includes(b))],
  'never-after': (t, a, b) => [t.includes(b), !t.includes(b) || !t.slice(t.indexOf(b) + 1).includes(a)],
};

export function orderStatements(activities) {
  const pairs = activities.flatMap((a) => activities.filter((b) => b !== a).map((b) => ({ a, b })));
  return [
    ...activities.map((a) => ({ kind: 'at-most-once', a })),
    ...pairs.flatMap((pair) => ['before', 'followed-by', 'never-after'].map((kind) => ({ kind, ...pair }))),
    ...pairs.filter(({ a, b }) => a < b).map((pair) => ({ kind: 'never-both', ...pair })),
  ];
}

/** The rules that no case breaks, between activities that a tenth of the cases have. */
function exactOrderRules(cases) {
  const traces = cases.map((events) => events.map(({ activity }) => activity));
  const isCommon = (...all) => traces.filter((t) => all.every((x) => t.includes(x))).length >= cases.length / 10;
  const common = [...new Set(traces.flat())].filter((activity) => isCommon(activity));
  return orderStatements(common).filter(
    ({ kind, a, b }) => traces.every((t) => MEANINGS[kind](t, a, b)[1]) && (kind !== 'never-after' || isCommon(a, b)),
  );
}

export function planted(walked, { below }) {
  const [{ activity: opener }, { activity: b }] = walked.find((events) => events.length > 1);
  const cases = walked.map((events) => {
    let last = -1;
    return events.map(({ activity }) => {
      const user = activity === b && last >= 0 ? (last + 1 + below(5)) % 6 : below(6);
      if (activity === opener) last = user;
      return { activity, user: `u${user}`, ...(activity === opener && { amount: 10 * (1 + below(50)) }) };
    });
  });
  const amounts = cases.flat().flatMap(({ amount }) => amount ?? []);
  const [min, max] = [Math.min(...amounts), Math.max(...amounts)];
  const rules = [
    { kind: 'bounds', a: opener, field: 'amount', min, max },
    { kind: 'different-people', a: opener, b },
  ];
  return { cases, rules: [...exactOrderRules(cases), ...rules] };
}

const SLIPS = {
  drop: (events, at) => events.toSpliced(at, 1),
  repeat: (events, at) => events.toSpliced(at, 0, events[at]),
  swap: (events, at) => (at > 0 ? events.toSpliced(at - 1, 2, events[at], events[at - 1]) : events),
  insert: (events, at, { pick }, all) => events.toSpliced(at, 0, pick(pick(all))),
  outlier: (events, _, { below }) =>
    events.map((each) => (each.amount ? { ...each, amount: 600 + below(5000) } : each)),
  onePerson: (events) => events.map((each) => ({ ...each, user: 'u0' })),
};

/** Each spoils 2% of something. */
export const NOISES = {
  ...Object.fromEntries(
    Object.entries(SLIPS).map(([name, slip]) => [
      name,
      (cases, dice) =>
        cases.map((events) => (dice.random() < 0.02 ? slip(events, dice.below(events.length), dice, cases) : events)),
    ]),
  ),
  'any slip, by event': (cases, dice) =>
    cases.map((events) =>
      events.reduceRight(
        (sofar, _, at) =>
          dice.random() < 0.02 && at < sofar.length
            ? dice.pick(Object.values(SLIPS).slice(0, 4))(sofar, at, dice, cases)
            : sofar,
        events,
      ),
    ),
};
