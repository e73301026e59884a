// Generators here are plain recursive functions that throw dice, since what they may write depends on what they have
// written. fast-check supplies the randomness, and so the seed.
import fc from 'fast-check';

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function diceOf(random) {
  const between = (min, max) => random.nextInt(min, max);
  const pick = (options) => options[between(0, options.length - 1)];
  const shuffled = (items) => {
    const left = [...items];
    return items.map(() => left.splice(between(0, left.length - 1), 1)[0]);
  };
  return {
    between,
    pick,
    shuffled,
    chance: (percent) => between(1, 100) <= percent,
    some: (items, min, max) => shuffled(items).slice(0, between(min, max)),
    /** Runs one of several `[weight, make]`. The weight `false` rules its option out. */
    weighted: (...options) => {
      let left = between(
        1,
        options.reduce((total, [weight]) => total + Number(weight), 0),
      );
      for (const [weight, make] of options) {
        left -= Number(weight);
        if (left <= 0) return make();
      }
    },
  };
}

/** An arbitrary whose values come from `make(dice)`, and shrink to those that `smaller(value)` yields. */
export function thrown(make, smaller = () => []) {
  return new (class extends fc.Arbitrary {
    generate(random) {
      return new fc.Value(make(diceOf(random)), undefined);
    }
    canShrinkWithoutContext() {
      return false;
    }
    shrink(value) {
      return new fc.Stream(smaller(value)[Symbol.iterator]()).map((each) => new fc.Value(each, undefined));
    }
  })();
}
