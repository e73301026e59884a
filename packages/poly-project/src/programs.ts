import { Failure, isPolicyFile } from '@poly-lang/core';
import { type ReadSource, readSources } from './sources.ts';

/** Without the policies, which have no say in what a machine accepts. A policy's name stands for its program. */
export function readPrograms(...where: Parameters<typeof readSources>): ReadSource[] {
  const sources = readSources(...where);
  const programs = sources.filter(({ file }) => !isPolicyFile(file));
  if (programs.length > 0) return programs;
  throw new Failure(`${sources[0].file} is a policy, and there is no program beside it. Name a program.`);
}
