// Holds advice to signed rules and to the instance's own steps, and a verdict to its record and the answer.
import { canonicalJson } from '@poly-lang/core';
import { type Adjudication, type AnswerVerdict, advise, type RealRule, type RuleMemory } from '@poly-lang/gate';
import { answerIn } from '../../advice/recorded.ts';
import { afterStep } from '../../advice/trail.ts';
import { isDecision } from '../../gate/marks.ts';
import type { LedgerEvent } from '../events.ts';
import { lawful, shown } from './audit.ts';
import type { Life } from './life.ts';

type Of<Type> = Extract<LedgerEvent, { readonly type: Type }>;

/** By the id of their record, those that were replaced too. */
export interface Judgements {
  readonly adjudications: Map<string, Adjudication>;
  readonly verdicts: Map<string, AnswerVerdict>;
}

/** For one instance. Each throws `Flaw`. */
export interface AdviceCheck {
  step(event: Of<'step'>): void;
  advice(life: Life, event: Of<'advice'>): void;
  verdict(event: Of<'verdict'>): void;
}

export function checkAdvice({ adjudications, verdicts }: Judgements): (machine: string) => AdviceCheck {
  const judged = new Set([...verdicts.values()].map(({ intent }) => intent));
  const real = [...adjudications].flatMap(([record, { machine, rule, tie }]) =>
    tie ? [{ machine, record, by: '', rule, tie }] : [],
  );

  return (machine) => {
    const rules: RealRule[] = real.filter((each) => each.machine === machine);
    let memories: readonly RuleMemory[] = rules.map(() => ({}));
    const answers = new Map<string, { readonly answer: string; readonly latest: string | null }>();
    return {
      step(event) {
        if (rules.length > 0) memories = afterStep(rules, memories, event);
        const { origin } = event;
        if (origin.kind === 'completion' && origin.outcome === 'ok' && judged.has(origin.intent))
          answers.set(origin.intent, { answer: canonicalJson(answerIn(event)), latest: null });
      },
      advice({ running, row, intents }, { intent, advice }) {
        const effect = intents.get(intent)?.effect.name ?? '';
        const isTerminal = running.replayer.isTerminal(row.id, row.state);
        const due = advise(rules, memories, { machine: running.machine.module.description, isTerminal, effect });
        for (const given of advice) {
          lawful(
            rules.some(({ record }) => record === given.record),
            `no person judged the rule ${shown(given.rule)} real`,
          );
          const own = due.find(({ record }) => record === given.record);
          // A message's wording may change from one Poly to the next.
          const key = (['finding', 'rule', 'text', 'support', 'broken'] as const).find((at) => given[at] !== own?.[at]);
          lawful(!key, `its advice on ${shown(given.rule)} has another ${key} than the rule and its steps give`);
        }
      },
      verdict({ intent, record, right, note }) {
        const [signed, given] = [verdicts.get(record), answers.get(intent)];
        const isSigned =
          signed?.intent === intent && signed.right === right && signed.note === note && isDecision(signed);
        lawful(
          isSigned && given?.answer === canonicalJson(signed.answer) && given.latest === signed.replaces,
          `no person signed this verdict on intent ${shown(intent)}`,
        );
        answers.set(intent, { ...given, latest: record });
      },
    };
  };
}
