// The one source of `poly explain`, docs/diagnostics.md, SARIF's rules and the page's notes.
import type { Assumption, Code } from '@poly-lang/core';
import type { Explanation } from './explanation.ts';
import { FINDINGS } from './findings.ts';
import { ASSUMPTIONS, INCONCLUSIVE } from './open-questions.ts';
import { REFUSALS } from './refusals.ts';

export type Topic = Code | Assumption['code'];

export const EXPLANATIONS: Readonly<Record<Topic, Explanation>> = {
  ...REFUSALS,
  ...FINDINGS,
  ...INCONCLUSIVE,
  ...ASSUMPTIONS,
};
