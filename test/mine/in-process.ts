// The miners' code without their processes, for trials of many logs.
import { checkSource } from '@poly-lang/api';
import { namedRule } from '../../packages/poly-mine/src/named-rule.ts';
import { readLog } from '../../packages/poly-mine/src/read/read-log.ts';
import { mineFlow } from '../../tools/miners/flow/mine-flow.ts';
import { mineRules } from '../../tools/miners/rules/mine-rules.ts';
import { folderWith } from '../cli.ts';
import { jsonLines } from './logs.ts';

export const read = (content, options, name = 'log') => readLog(name, folderWith({ [name]: content }), options);

export async function rulesOf(cases, request = {}) {
  const log = await read(jsonLines(cases));
  const answer = mineRules(log, { confidence: 0.9, exact: false, ...request });
  const named = (rule) => ({ ...rule, ...namedRule(rule, log.activities) });
  return { log, answer, rules: answer.rules.map(named), dropped: answer.dropped.map(named) };
}

export async function flowOf(cases) {
  const { log, answer, rules } = await rulesOf(cases);
  const flow = mineFlow(log, { rules: [...answer.rules, ...answer.provisional] });
  const check = await checkSource(flow.program);
  return { ...flow, log, answer, rules, check, states: check.checked[0]?.states };
}
