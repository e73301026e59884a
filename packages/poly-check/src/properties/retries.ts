// A reply can be lost after the target has acted, so an irreversible effect must say how its target runs it once.
import { type Assumption, BACKOFF_MAX_MS, type EffectDescription, type Problem, showDuration } from '@poly-lang/core';

export interface StandardLibrary {
  /** The operations that are idempotent by nature. */
  readonly natures: readonly string[];
}

export type RetryFinding = Pick<Problem, 'code' | 'message' | 'hint'> & { readonly delivery: readonly string[] };

export type Premise = Omit<Assumption, 'machine' | 'file'>;

/** From the start of the first attempt to the end of the last. */
export function horizonMs({ attempts, baseMs, timeoutMs }: EffectDescription): number {
  let total = attempts * timeoutMs;
  let waits = attempts - 1;
  for (let wait = baseMs; waits > 0 && wait > 0 && wait < BACKOFF_MAX_MS; wait *= 2, waits--) total += wait;
  return baseMs === 0 ? total : total + waits * BACKOFF_MAX_MS;
}

const LOST_REPLY = 'attempt 1 reaches the target, which runs it, and the reply is lost';

/** For an irreversible effect that some reachable step emits. */
export function judgeRetries(effect: EffectDescription, { natures }: StandardLibrary): RetryFinding | Premise | null {
  const { name, attempts, idempotence } = effect;
  if (!idempotence) {
    if (attempts === 1) return null;
    return {
      code: 'PL4003',
      message: `${name} is irreversible and is tried ${attempts} times, with nothing to make a repeat harmless`,
      hint: 'add `idempotent header "Idempotency-Key" window 24h` if the target honours one, or `retry { attempts 1 }`.',
      delivery: [LOST_REPLY, 'attempt 2 reaches the target, which runs it again'],
    };
  }
  if (idempotence.kind === 'nature') {
    const nature = JSON.stringify(idempotence.nature);
    if (natures.includes(idempotence.nature))
      return { code: 'K18', subject: name, message: `${name} really is idempotent, as ${nature} should be` };
    return {
      code: 'PL4005',
      message: `${name} says that ${nature} is idempotent by nature, and the standard library does not`,
      hint: `use one of ${natures.join(', ')}, or an \`idempotent header\`.`,
      delivery: [LOST_REPLY, 'any further attempt may make the target run it again'],
    };
  }
  const window = showDuration(idempotence.windowMs);
  const horizon = showDuration(horizonMs(effect));
  if (idempotence.windowMs >= horizonMs(effect)) {
    return {
      code: 'K17',
      subject: name,
      message: `the target of ${name} honours the ${idempotence.header} header for ${window}`,
    };
  }
  return {
    code: 'PL4004',
    message: `the attempts of ${name} can go on for ${horizon}, and the target remembers its key for only ${window}`,
    hint: 'lower `attempts`, `base` or `timeout`, or give the longer window that the target really has.',
    delivery: [
      LOST_REPLY,
      `after ${window} the target forgets the key`,
      `an attempt as late as ${horizon} reaches the target, which runs it again`,
    ],
  };
}
