import { readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { expect, it } from 'vitest';
import { loadModule, lower } from '../src/index.ts';

const sourceOf = (text) => lower(analyze(text).machines[0]).source;

it('lowers a machine to the same bytes, however its text is laid out', () => {
  const text = readFileSync('test/conformance/machines/warehouse.poly', 'utf8');
  expect(sourceOf(text.replace(/\/\/.*/g, '').replace(/\s+/g, ' '))).toBe(sourceOf(text));
});

it.each([
  '"); globalThis.pwned = 1; ("',
  `*/ \`\${globalThis.pwned = 1}\` \\`,
  '\u2028\u001b[2J</script>\ud800',
  "'\n\r",
])('keeps the string %j as data', async (hostile) => {
  const quoted = JSON.stringify(hostile);
  const program = (name) => `module ${name} service machine ${name} {
      state { ${name}: string check { ${quoted} } = ${quoted} }
      action ${name}()
      effect ${name}() { kind ${quoted} labels { exec } }
      on ${name} { require ${name} != ${quoted} else reject ${quoted} emit ${name}() after 1s -> ${name}() as ${name} }
    }`;
  const source = sourceOf(program('globalThis'));
  const module = await loadModule(source);
  expect([module.strings[0], module.reasons.at(-1), module.description.effects[0].kind]).toEqual([
    hostile,
    hostile,
    hostile,
  ]);
  expect(globalThis.pwned).toBeUndefined();
  expect(source).toMatch(/^[\n -~]*$/);
  const code = (text) => text.replace(/^export const \w+ = JSON\.parse\("(?:[^"\\]|\\.)*"\);$/gm, '');
  expect(code(source)).toBe(code(sourceOf(program('другое'))));
  expect(code(source)).not.toMatch(/import|["'`]/);
});
