// The pools are small, so that names collide: variables shadow each other, and types share constructors.

export const KEYWORDS = `state type action emit count sum match on if else in is for let require reject with check
  internal derived forall exists implies leads to per while under by as after cancel send decide terminal guard
  invariant step never eventually has strict kind ok const def quantity use reachable configuration inputs bounds
  transit min max init all any`.split(/\s+/);

const ODD = ['__proto__', 'constructor', 'größe', '状态', 'число', '𝒳', '$x', 'data', 'log', 'at'];
const PLAIN = ['a', 'b', 'c', 'n', 'x', 'y'];

export const CONSTRUCTORS = ['Idle', 'Busy', 'Done', 'Open', 'Shut', 'Été', '完了', 'toString'];
export const TYPE_NAMES = ['Phase', 'Role', 'Slot', 'Pair', 'Größe', 'Object', 'Staff', 'Ticket', '型'];
export const ACTIONS = ['Ask', 'Put', 'Take', 'Tick', 'Reply', 'Done', 'Öffne', 'valueOf', 'state', 'emit'];
export const EFFECTS = ['pay', 'mail', 'ship', '通知', '__proto__', 'count'];
export const TIMERS = ['hold', 'lapse', 'after', 'délai'];

/** As they are written. The last two would end a careless quotation in the lowered module. */
export const STRINGS = ['""', '"eu"', '"__proto__"', '"né 😀"', String.raw`"\"\\\n"`, String.raw`"'\u2028*/"`];
export const REASONS = ['"no"', '"busy"', '"constructor"', String.raw`"zu spät\"\n"`];

export function freshName(dice, taken, { likeConstructor = true } = {}) {
  for (;;) {
    const pool = dice.weighted(
      [10, () => PLAIN],
      [5, () => KEYWORDS],
      [4, () => ODD],
      [likeConstructor && 1, () => CONSTRUCTORS],
    );
    const name = dice.pick(pool);
    if (!taken.includes(name)) return name;
  }
}
