import { DEFAULT_MIN_PERCENT } from '@poly-lang/check/grade';
import { UsageError } from '@poly-lang/core';
import type { Invocation } from './command.ts';

/** `--min`, in per cent. */
export function minFlag({ options: { min } }: Invocation): number {
  if (min === undefined) return DEFAULT_MIN_PERCENT;
  const [, digits, sign] = /^\s*(\d*\.?\d+)\s*(%?)\s*$/.exec(String(min)) ?? [];
  const percent = Number(digits);
  if (!(percent <= 100))
    throw new UsageError(`\`--min\` takes a percentage from 0 to 100, as 80 or 80%, not \`${min}\`.`);
  // Read as a percentage, a fraction would let nearly anything pass.
  if (!sign && digits.includes('.') && percent > 0 && percent <= 1)
    throw new UsageError(
      `\`--min\` takes a percentage. For ${digits} of the mutants, write ${Math.round(percent * 1e4) / 100}.`,
    );
  return percent;
}
