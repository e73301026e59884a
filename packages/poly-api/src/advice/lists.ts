// The judgements that stand, as the library and `--json` give them.
import type { Adjudication, Signed, Standing } from '@poly-lang/gate';
import { readAdjudications, readVerdicts, type StoreView } from '@poly-lang/run/gate';
import type { Keyrings } from '@poly-lang/trust';
import type { RuleJudgement, VerdictTally } from './calls.ts';
import { tiedText } from './tie.ts';

const signedBy = ({ id, by, body, flaw }: Standing<Signed>) =>
  ({ record: id, by, signedAt: body.signedAt, note: body.note ?? null, flaw }) as const;

export function ruleJudgement(judged: Standing<Adjudication>): RuleJudgement {
  const { rule, machine, real, tie } = judged.body;
  return { rule: rule.id, text: rule.text, machine, real, tiedAs: tie && tiedText(rule, tie), ...signedBy(judged) };
}

export const listAdjudications = async (store: StoreView, keyrings: Keyrings): Promise<RuleJudgement[]> =>
  (await readAdjudications(store, keyrings)).map(ruleJudgement);

export async function tallyVerdicts(store: StoreView, keyrings: Keyrings): Promise<VerdictTally> {
  const verdicts = (await readVerdicts(store, keyrings)).map((each) => {
    const { intent, kind, answer, right } = each.body;
    return { intent, kind, action: answer.action, data: answer.data, right, ...signedBy(each) };
  });
  const counted = verdicts.filter(({ flaw }) => flaw === null);
  const decisions = [...new Set(counted.map(({ kind }) => kind))].sort().map((kind) => {
    const own = counted.filter((each) => each.kind === kind);
    const right = own.filter((each) => each.right).length;
    return { kind, right, wrong: own.length - right, share: right / own.length };
  });
  return { decisions, verdicts };
}
