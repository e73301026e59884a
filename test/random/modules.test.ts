// A machine means the same in a module that uses it as in its own, whatever that module declares.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, checkSource } from '@poly-lang/api';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { systems } from './generator/configurations.ts';
import { CONSTRUCTORS, TYPE_NAMES } from './generator/names.ts';
import { TIMEOUT_MS, trials } from './settings.ts';

const OPTIONS = { maxStates: 300, threads: 1 };
const CONFIGURATION = /^configuration .*?^\}/ms;

const CLASHES = `enum ${TYPE_NAMES[0]} { ${CONSTRUCTORS.join(', ')} }
type ${TYPE_NAMES[1]} = { a: bool }
quantity Cents 7..8
const K1 = "other" const a = 9 const n = 9 const x = 9
def clamp(n: int): int = 0
def min(a: int, b: int): int = 0`;

const folder = mkdtempSync(join(tmpdir(), 'poly-modules-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Its instances, inputs and bounds, with no constant in them, since another module cannot name one. */
function wiringOf(source) {
  const valueFor = (name) => new RegExp(`^const ${name} = (.*)$`, 'm').exec(source)[1];
  return CONFIGURATION.exec(source)[0]
    .replace(/^ *(invariant|reachable|liveness) .*\n/gm, '')
    .replace(/\bK\d+\b/g, valueFor);
}

function outcomeOf({ verdict, checked, diagnostics }) {
  expect(verdict, diagnostics[0]?.message).not.toBe('REFUSED');
  const { name, states, transitions, complete } = checked.find(({ kind }) => kind === 'configuration');
  const codes = diagnostics.filter(({ machine }) => machine === name).map(({ code }) => code);
  return complete ? { states, transitions, codes: codes.sort() } : 'over the limit';
}

test('a configuration of used machines is as one of their own module', { timeout: TIMEOUT_MS }, async () => {
  const isSame = async (source) => {
    const [library, wiring] = [source.replace(CONFIGURATION, ''), wiringOf(source)];
    const qualified = wiring.replace(/^( *(?:one|group)\S+ )/gm, '$1random.trial.');
    writeFileSync(join(folder, 'library.poly'), library);
    writeFileSync(join(folder, 'user.poly'), `module user\nuse random.trial\n${CLASHES}\n${qualified}`);
    const together = outcomeOf(await checkSource(`${library}\n${wiring}`, OPTIONS));
    expect(outcomeOf(await check(join(folder, 'user.poly'), OPTIONS))).toEqual(together);
  };
  await fc.assert(fc.asyncProperty(fc.noShrink(systems), isSame), trials(80));
});
