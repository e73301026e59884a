import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { declaredIn } from './library-types.ts';
import { hold, linesOf, newSurface } from './lists.ts';

const RELEASED = `
interface Options { mode?: 'fast' | 'safe'; inner: { depth: number } }
export interface Runtime { get(id: string, options?: Options): Promise<{ seq: number }> }
export declare function load(dir: string): Runtime;
export {};
`;
const BREAKS = 'This breaks the promise';
const RECORD = 'npm run surface';

let [folder, list] = ['', ''];
beforeEach(() => {
  folder = folderWith({});
  list = join(folder, 'list.txt');
});

function surfaceOf(text) {
  writeFileSync(join(folder, 'index.d.ts'), text);
  return declaredIn({ '': join(folder, 'index.d.ts') });
}

it('a change to a declaration fails as a break or as an addition, whichever it is', () => {
  const released = surfaceOf(RELEASED);
  hold(list, released, true);
  hold(list, surfaceOf(RELEASED.replaceAll('Options', 'Settings')), false);
  for (const [from, to, line] of [
    ['function load', 'function open', 'load(1): string'],
    ['depth', 'height', 'Runtime.get(2?).inner.depth: number'],
    [" | 'safe'", '', 'Runtime.get(2?).mode?: "safe"'],
    ['options?', 'options', 'Runtime.get(2?).mode?: "fast"'],
    ['seq: number', 'seq: string', 'Runtime.get()<Promise>.seq: number'],
  ]) {
    const changed = surfaceOf(RELEASED.replace(from, to));
    expect(() => hold(list, changed, false)).toThrow(BREAKS);
    expect(() => hold(list, changed, false)).toThrow(`- ${line}`);
  }
  const grown = surfaceOf(RELEASED.replace("'safe'", "'safe' | 'odd'").replace('interface Options', 'export $&'));
  expect(() => hold(list, grown, false)).toThrow(new RegExp(`^These are new.*"odd".*${RECORD}$`, 's'));
  hold(list, grown, true);
  hold(list, grown, false);
});

it('recording adds what is new, and never drops a line', () => {
  hold(list, newSurface(['b', 'c']), true);
  expect(() => hold(list, newSurface(['a', 'b']), true)).toThrow(BREAKS);
  expect(linesOf(list)).toEqual(['a', 'b', 'c']);
  expect(() => hold(list, newSurface(['a', 'b']), true)).toThrow('- c');
});
