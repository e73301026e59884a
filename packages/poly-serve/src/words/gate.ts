// The gate's words that the terminal and the console share. They are not yet `visible`.
import type { Allowance, Grant, Mandate, Standing } from '@poly-lang/gate';
import type { Status } from '@poly-lang/run';
import type { Opinion } from '@poly-lang/run/gate';

export { causeText } from '@poly-lang/run/gate';
export { visible } from './visible.ts';

export const OUTCOMES: Readonly<Record<Opinion['outcome'], string>> = {
  pass: 'passed',
  warn: 'warned',
  lifted: 'was lifted by a person',
  escalate: 'escalated',
  deny: 'denied',
  'not-applicable': 'did not apply',
  'not-asked': 'was not asked',
};

export const sawText = (saw: NonNullable<Opinion['saw']>): string =>
  saw.map(({ name, value }) => `${name} ${value === undefined ? 'unknown' : `= ${JSON.stringify(value)}`}`).join(', ');

export function allowanceText({ kind, values, ceilings }: Allowance): string {
  const limits = [
    ...Object.entries(values).map(
      ([name, listed]) => `${name} is ${listed.map((it) => JSON.stringify(it)).join(' or ')}`,
    ),
    ...Object.entries(ceilings).map(([name, ceiling]) => `${name} is at most ${ceiling}`),
  ];
  return `${kind}, ${limits.length > 0 ? `where ${limits.join(' and ')}` : 'with any payload'}`;
}

export const nounOf = ({ body }: Standing<Grant | Mandate>): string => ('credential' in body ? 'grant' : 'mandate');

/** A deadline may be further off than a `Date` can hold. */
export const timeText = (ms: number): string => new Date(ms).toJSON()?.replace(/\.\d+Z$/, 'Z') ?? 'the far future';

export const ATTENTION_TITLES = { 'in-doubt': 'In doubt', 'rejected-completion': 'Rejected completion', idle: 'Idle' };

export const holdTexts = ({ hold, holds }: Pick<Status, 'hold' | 'holds'>): string[] => [
  ...(hold === null ? [] : [`Effects are held until \`poly reconcile\`: ${hold}`]),
  ...holds.map(({ message }) => message),
];
