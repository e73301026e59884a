import { LIMITS, type Problem, type Span } from '@poly-lang/core';

/** Unwinds to the nearest `sequence`, which records the problem and carries on. */
export class Refusal extends Error {
  readonly problem: Problem;
  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

export function tooDeep(span: Span): Problem {
  const message = `this is nested more than ${LIMITS.nesting} levels deep`;
  return {
    code: 'PL0902',
    span,
    message,
    hint: 'split it with `let`, or use `forall`, `in` or `match` for a long chain.',
  };
}
