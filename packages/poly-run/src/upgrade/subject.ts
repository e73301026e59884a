import type { Certified, OpenBuild } from '@poly-lang/trust';
import type { Context } from '../kernel/context.ts';
import { createPrograms, evaluateBuild } from '../kernel/programs.ts';
import type { Database } from '../store/database.ts';

/** A store, and the build to move its instances to. Without a committer it is a dry run. */
export type Subject = Pick<Context, 'database' | 'program' | 'programs'> & Partial<Pick<Context, 'committer'>>;

/** For a dry run that changes nothing. A kernel would put the build, and its `once per` rules, in the store. */
export async function readOnlySubject(database: Database, build: Certified, openBuild: OpenBuild): Promise<Subject> {
  const program = await evaluateBuild(build);
  return { database, program, programs: createPrograms(program, openBuild) };
}
