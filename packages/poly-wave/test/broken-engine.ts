import { readFileSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';

const SOURCE = 'packages/poly-wave/src';

export type Engine = typeof import('../src/index.ts') & typeof import('../src/scenario/index.ts');
export type Fault = readonly [file: string, from: string, to: string];

export function replacedOnce(text: string, from: string, to: string): string {
  const parts = text.split(from);
  if (parts.length !== 2) throw new Error(`${from} occurs ${parts.length - 1} times, so the fault needs rewriting`);
  return parts.join(to);
}

/** The real source, with one piece of text replaced. */
export async function brokenEngine([file, from, to]: Fault): Promise<Engine> {
  const contents = replacedOnce(readFileSync(`${SOURCE}/${file}`, 'utf8'), from, to);
  const fault: Plugin = {
    name: 'fault',
    setup: (bundler) => bundler.onLoad({ filter: new RegExp(`/src/${file}$`) }, () => ({ contents, loader: 'ts' })),
  };
  const { outputFiles } = await build({
    stdin: { contents: "export * from './index.ts'; export * from './scenario/index.ts';", resolveDir: SOURCE },
    bundle: true,
    write: false,
    globalName: 'engine',
    plugins: [fault],
  });
  return new Function(`${outputFiles[0].text}; return engine;`)();
}
