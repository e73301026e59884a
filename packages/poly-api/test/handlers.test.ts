import { expect, it } from 'vitest';
import { compileHandler } from '../src/admission/handlers.ts';

const EXPORT = 'export default () => 1;';

it('types are taken out and lines stay where they were, however the file was saved', () => {
  const text =
    "import type { Handler } from './program.js';\nexport default ((data) => data?.a as 1) satisfies Handler;\n";
  const code = compileHandler('a.ts', text);
  expect(code.split('\n').map((line) => line.replaceAll(' ', ''))).toEqual(['', 'exportdefault((data)=>data?.a);', '']);
  expect(compileHandler('b.ts', `\ufeff${text.replaceAll('\n', '\r\n')}`)).toBe(code);
});

it.each([
  `// import x from 'y'\n${EXPORT}`,
  `const a = { import: "import('x')", from: 'a' }; a.import; a.require?.('x'); \`\nimport\`;\n${EXPORT}`,
  'const f = await (async () => () => 1)(); export { f as default };',
  `#!/usr/bin/env node\n${EXPORT}`,
])('%j is a handler', (text) => {
  expect(compileHandler('a.js', text)).toBe(text);
});

it.each([
  ['a.js', `${EXPORT}\nconst a = ;`, 'a.js:2: this handler has a syntax error: Unexpected token.'],
  ['a.js', `${EXPORT}\nconst a: number = 1;`, 'a.js:2: this handler has a syntax error'],
  ['a.ts', `${EXPORT}\nlet a;\nlet a;`, "a.ts:3: this handler has a syntax error: Identifier 'a' has already been"],
  ['a.ts', `${EXPORT}\nfunction f() { await g(); }`, 'a.ts:2: this handler has a syntax error: await is only valid'],
  ['a.ts', `\nimport { a } from 'b';\n${EXPORT} a();`, 'a.ts:2: a handler is one file'],
  ['a.js', `${EXPORT}\nimport 'b';`, 'a.js:2: a handler is one file'],
  ['a.js', `${EXPORT}\nawait import('b');`, 'a.js:2: a handler is one file'],
  ['a.js', `${EXPORT}\nconst b = require('b');`, 'a.js:2: a handler is one file'],
  ['a.js', "export { default } from 'b';", 'a.js:1: a handler is one file'],
  ['a.js', 'module.exports = () => 1;', 'a.js:1: this handler has no default export'],
  ['a.ts', 'export default interface A {}', 'a.ts:1: this handler has no default export'],
  ['a.js', '', 'a.js:1: this handler has no default export'],
  ['a.py', EXPORT, 'a.py cannot be a handler'],
])('%s with %j is refused', (path, text, message) => {
  expect(() => compileHandler(path, text)).toThrow(
    expect.objectContaining({ name: 'Failure', message: expect.stringContaining(message) }),
  );
});
