// What a policy was told of a past intent, worked out again from the ledger and the store's builds.
import type { PolicyProposal } from '@poly-lang/core';
import type { OpenBuild } from '@poly-lang/trust';
import { evaluateBuild, machineNamed, openStoredBuild, type Program, type Programs } from '../kernel/programs.ts';
import type { StepEvent } from '../ledger/events.ts';
import type { IntentRow } from '../store/intent-row.ts';

export type Builds = Pick<Programs, 'get'>;

/** For a reader that has loaded no build. */
export function storedBuilds(openBuild: OpenBuild): Builds {
  const opened = new Map<string, Promise<Program>>();
  return {
    get(session, digest) {
      const program = opened.get(digest) ?? openStoredBuild(session, digest, openBuild).then(evaluateBuild);
      opened.set(digest, program);
      return program;
    },
  };
}

/** `program` is the build that the instance ran at the time. */
export function pastProposal(
  program: Program,
  machine: string,
  { effect, kind, data }: Pick<IntentRow, 'effect' | 'kind' | 'data'>,
  { claims, state = {} }: Pick<StepEvent, 'claims' | 'state'>,
): PolicyProposal {
  const { plan, module } = machineNamed(program, machine);
  const at = plan.effects.findIndex(({ name }) => name === effect);
  if (at < 0) throw new Error(`build ${program.build.digest.slice(0, 12)} has no effect ${effect}`);
  const { labels } = plan.effects[at];
  const { class: effectClass } = module.description.effects[at];
  return { machine, kind, class: effectClass, labels, payload: data, claims: claims ?? null, state };
}
