import { addEngine, additionText, projectRoot } from '@poly-lang/pins';
import type { Runner } from './command.ts';
import { givenSources } from './tarball-sources.ts';

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, signal } = invocation;
  const addition = await addEngine(projectRoot(cwd), operands, {
    name: typeof options.name === 'string' ? options.name : undefined,
    why: typeof options.why === 'string' ? options.why : undefined,
    from: givenSources(invocation),
    cwd,
    signal,
  });
  return { exitCode: 0, json: addition, text: () => additionText(addition) };
};
