import type { Metafile } from 'esbuild';
import { byBytes } from '../files.ts';

/** The folders of the npm packages whose code is in a bundle. */
export function bundledFolders({ outputs }: Metafile): string[] {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort(byBytes);
}
