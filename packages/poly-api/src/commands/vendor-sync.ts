import { projectRoot, syncText, syncVendor } from '@poly-lang/pins/vendor';
import type { Runner } from './command.ts';
import { givenSources } from './tarball-sources.ts';

export const run: Runner = async (invocation) => {
  const { operands, cwd, signal } = invocation;
  const engines = await syncVendor(projectRoot(cwd), { engines: operands, from: givenSources(invocation), signal });
  return { exitCode: 0, json: { format: 1, engines }, text: () => syncText(engines) };
};
