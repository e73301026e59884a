import { expect, it } from 'vitest';
import { folderWith, poly } from './cli.ts';
import { editorOn } from './editor/editor.ts';

const files = { 'a.poly': 'module a machine M { state { n: 0..3 = 0 } action Up() on Up { n += 1 } }' };
const HINT = "hint: write `n' = n + …`.";

it.each(['check', 'fmt', 'try'])('`poly %s` gives the hint for a habit from another language', (command) => {
  const { stdout, stderr } = poly([command, 'a.poly'], { cwd: folderWith(files) });
  expect(stdout + stderr).toContain(HINT);
});

it('so does the language server', async () => {
  const editor = await editorOn(files);
  await editor.open('a.poly');
  expect((await editor.shown('a.poly', ['PL0001']))[0].message).toContain(HINT);
});
