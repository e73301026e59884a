import type { ArithmeticOperator, Bounds } from '@poly-lang/core';

/** Null when the range can leave the safe integers. A divisor's range must not hold 0. */
export function intervalOf(operator: ArithmeticOperator, left: Bounds, right: Bounds): Bounds | null {
  if (operator === '%') return remainderInterval(left, right);
  // Rounding cannot hide an overflow: a result past 2^53 - 1 rounds to 2^53 or more.
  const corners = [left.min, left.max].flatMap((a) => [right.min, right.max].map((b) => calculate(operator, a, b)));
  return corners.every(Number.isSafeInteger) ? { min: Math.min(...corners), max: Math.max(...corners) } : null;
}

function remainderInterval(dividend: Bounds, divisor: Bounds): Bounds {
  const most = Math.max(Math.abs(divisor.min), Math.abs(divisor.max)) - 1;
  return { min: Math.min(0, Math.max(dividend.min, 0 - most)), max: Math.max(0, Math.min(dividend.max, most)) };
}

/** Adding 0 turns -0 into 0. */
export function calculate(operator: ArithmeticOperator, a: number, b: number): number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b + 0;
    case '/':
      return (a - (a % b)) / b + 0;
    case '%':
      return (a % b) + 0;
  }
}

export const sizeOf = ({ min, max }: Bounds): number => Math.max(0, max - min + 1);
