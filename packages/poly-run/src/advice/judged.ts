// People's judgements of rules and of answers, as they stand.
import {
  type Adjudication,
  type AnswerVerdict,
  latestOf,
  type RealRule,
  readAdjudication,
  readVerdict,
  realRuleOf,
  type Standing,
} from '@poly-lang/gate';
import { digestOf, type Keyrings } from '@poly-lang/trust';
import { type Reader, rowsAbout, standingOf, subjectOf } from '../gate/standing.ts';
import type { Context } from '../kernel/context.ts';
import type { Session } from '../store/database.ts';
import { pagesOf } from '../store/read.ts';
import type { RecordRow } from '../store/rows.ts';
import type { Rules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';

export interface StoreView {
  readonly session: Session;
  readonly rules: Rules;
}

type Judgement = Adjudication | AnswerVerdict;

/** A record whose signer is revoked does not count, and does not bring back the one that it replaced. */
const latestIn = <Body extends Judgement>(
  rows: readonly RecordRow[],
  read: Reader<Body>,
  rules: Rules,
  keyrings: Keyrings,
): Standing<Body>[] => latestOf(rows.flatMap((row) => standingOf(row, read, rules, keyrings) ?? []));

export const adjudicationsOf = async (
  store: StoreView,
  keyrings: Keyrings,
  machine: string,
): Promise<Standing<Adjudication>[]> =>
  latestIn(await rowsAbout(store, subjectOf('machine', machine)), readAdjudication, store.rules, keyrings);

export async function readAdjudications(store: StoreView, keyrings: Keyrings): Promise<Standing<Adjudication>[]> {
  const all: Standing<Adjudication>[] = [];
  for (const machine of store.rules.advised ?? []) all.push(...(await adjudicationsOf(store, keyrings, machine)));
  return all.sort((a, b) => a.body.signedAt - b.body.signedAt);
}

export const verdictOn = async (
  store: StoreView,
  keyrings: Keyrings,
  intent: string,
): Promise<Standing<AnswerVerdict> | undefined> =>
  latestIn(await rowsAbout(store, subjectOf('intent', intent)), readVerdict, store.rules, keyrings)[0];

/** Oldest first. */
export async function readVerdicts(
  { session, rules }: StoreView,
  keyrings: Keyrings,
): Promise<Standing<AnswerVerdict>[]> {
  const rows: RecordRow[] = [];
  for await (const page of pagesOf(session, 'records', 'subject IS NOT NULL'))
    rows.push(...page.filter(({ type }) => type === 'verdict'));
  return latestIn(rows, readVerdict, rules, keyrings).sort((a, b) => a.body.signedAt - b.body.signedAt);
}

export interface RealRules {
  readonly rules: readonly RealRule[];
  /** Changes when they do. */
  readonly key: string;
}

/** Kept until a record is filed, or the keyrings change. */
export const realRulesOf = ({ standing }: Context, work: Work, machine: string): Promise<RealRules> =>
  standing.about(work, subjectOf('machine', machine), async (rows, keyrings) => {
    const rules = latestIn(rows, readAdjudication, work.rules, keyrings)
      .flatMap(realRuleOf)
      .sort((a, b) => (a.rule.id < b.rule.id ? -1 : 1));
    return { rules, key: digestOf(rules.map(({ record }) => record)).slice(0, 16) };
  });
