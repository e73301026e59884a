import { EXIT_CODES, Failure, UsageError } from '@poly-lang/core';
import { renderCheck } from '@poly-lang/report';
import { replayPolicies, storedBuilds } from '@poly-lang/run/gate';
import { checkCandidatePolicy } from '../admission/candidate-policy.ts';
import { caveatsOf, replayLines } from '../people/replay-text.ts';
import { linesText, rootOf } from '../people/terminal.ts';
import type { Runner } from './command.ts';
import { countFlag, millisecondsFlag, textFlag } from './flags.ts';
import { look } from './inbox.ts';

const CHANGES_SHOWN = 100;

export const run: Runner = async (invocation) => {
  const file = textFlag(invocation, 'policy');
  if (file === undefined) throw new UsageError('Name the policy to try, as in `poly replay --policy new.policy.poly`.');
  const limit = countFlag(invocation, 'limit') ?? CHANGES_SHOWN;
  const root = rootOf(invocation, invocation.operands[0]);
  const bounds = { maxStates: countFlag(invocation, 'max-states'), timeoutMs: millisecondsFlag(invocation, 'timeout') };
  const { result, sources, policies } = await checkCandidatePolicy(root, { file }, { ...bounds, cwd: invocation.cwd });
  const checked = (): string => renderCheck(result, sources, invocation.color);
  if (result.verdict === 'REFUSED') return { exitCode: EXIT_CODES.REFUSED, json: { check: result }, text: checked };
  if (policies.length === 0) throw new Failure(`${file} declares no policy. See \`poly docs policies\`.`);

  const replay = await look(invocation, root, ({ session }, { openBuild }) =>
    replayPolicies({ programs: storedBuilds(openBuild), session }, policies, limit),
  );
  const hasMonitors = policies.some(({ plan }) => plan.monitors.length > 0);
  const caveats = caveatsOf(replay, hasMonitors);
  return {
    exitCode: EXIT_CODES[result.verdict === 'CLEAN' && replay.unread > 0 ? 'INCONCLUSIVE' : result.verdict],
    json: { check: result, ...replay, caveats },
    text: () => `${checked().trimEnd()}\n\n${linesText(replayLines(replay, policies[0].plan.scope, caveats))}`,
  };
};
