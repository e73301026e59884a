import { readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { prepareReference } from '@poly-lang/ref';
import { describe, expect, it } from 'vitest';
import { environmentFor } from '../../poly-api/src/environment.ts';
import { gradeSources } from '../src/grade/index.ts';

function grade(texts, { min = 80, set, onMutant, ...limits } = {}) {
  const sources = [texts].flat().map((text, at) => ({ file: `${at}.poly`, text }));
  const inputs = sources.map((own) => ({ ...own, set, neighbours: () => sources.filter((other) => other !== own) }));
  return gradeSources(inputs, environmentFor({ threads: 1, ...limits }), { min, onMutant });
}

const machine = (body, decls = '', state = 'n: 0..3 = 0') =>
  `module m\n${decls}\nservice machine M {\nstate { ${state} }\n${body}\n}\n`;

/** What became of each mutant. */
const fates = ({ mutants }) =>
  mutants.map(({ description, status, caughtBy }) =>
    [`${description}:`, status, ...caughtBy.map(({ property, code }) => property ?? code)].join(' '),
  );

const mutantOf = ({ mutants }, description) => mutants.find((each) => each.description.includes(description));

const UP = `action Up()\non Up {\nrequire n < 2 else reject "full"\nn' = n + 1\n}`;
const COUNTER = machine(`${UP}\ninvariant small: n <= 2\ninvariant natural: n >= 0`);

it('gives the share, what catches each mutant, and which properties catch nothing', async () => {
  const result = await grade(COUNTER);
  expect(fates(result)).toEqual([
    'drop the `require` of `n < 2`: caught PL3102 small',
    'change `<` to `<=` in `n < 2`: caught small',
    "drop `n' = n + 1`: survived",
  ]);
  expect(result).toMatchObject({ verdict: 'UNDERPOWERED', caught: 2, counted: 3, score: 66.6 });
  expect(result.properties).toMatchObject([
    { name: 'small', caught: 2, caughtAlone: 1 },
    { name: 'natural', caught: 0 },
  ]);
  expect(result.mutants[2]).toMatchObject({
    line: 8,
    diff: { removed: ["n' = n + 1"], added: ["n' = n"] },
    witness: { steps: [{ action: 'Up', state: { n: 1 } }] },
    instead: { stepKind: 'accepted', state: { n: 0 } },
  });
});

it.each([
  [66, 'CLEAN'],
  [66.7, 'UNDERPOWERED'],
])('two of three against a minimum of %d is %s', async (min, verdict) => {
  expect((await grade(COUNTER, { min })).verdict).toBe(verdict);
});

it.each([
  ['no property', machine(UP), 0, 'UNDERPOWERED'],
  ['no mutant', machine('invariant zero: n == 0'), 0, 'UNDERPOWERED'],
  ['properties that catch nothing', machine(`${UP}\ninvariant any: n >= 0`), 1, 'UNDERPOWERED'],
  ['a broken property', machine(`${UP}\ninvariant zero: n == 0`), 0, 'FINDINGS'],
  ['a vacuous property', machine(`${UP}\ninvariant top: n == 3 implies false`), 0, 'INCONCLUSIVE'],
  ['an error', machine('on Up {'), 0, 'REFUSED'],
  ['no machine', 'module m', 0, 'INCONCLUSIVE'],
])('a program with %s is not CLEAN', async (_, text, min, verdict) => {
  expect((await grade(text, { min })).verdict).toBe(verdict);
});

it('a strong file does not hide a weak one, and a file of types is passed over', async () => {
  const strong = machine(`${UP}\ninvariant small: n <= 2\nreachable top: n == 2`);
  const result = await grade([strong, COUNTER, 'module types\nenum E { A }']);
  expect(result).toMatchObject({ verdict: 'UNDERPOWERED', score: 83.3 });
  expect(result.files.map(({ verdict }) => verdict)).toEqual(['CLEAN', 'UNDERPOWERED']);
});

describe('mutants', () => {
  const decls = 'enum E { A, B, C }\ntype U = | No | Some { v: 0..3 } | Other { v: 0..3 }';
  const state = 'n: 0..3 = 0, e: E = A, u: U = Some { v: 1 }';
  it.each([
    ['guard all when n == 3 reject "no"\non Go { n\' = 1 }', 'drop the guard', []],
    [
      'on Go { require n < 1 && (e == A) else reject "no"\nn\' = 1 }',
      'condition `e == A`',
      ['on Go { require n < 1 && (true) else reject "no"'],
    ],
    [
      'on Go { if (n) /* <= */ <= (1) {\nn\' = 1 } else { reject "no" } }',
      'change',
      ['on Go { if (n) /* <= */ < (1) {'],
    ],
    ['on Go { if n == 0 { n\' = 1 } else {\nreject "no" } }', 'drop `reject', ["n' = n } }"]],
    ["on Go { e' = E.C }", 'swap', ["on Go { e' = E.A }"]],
    [
      'on Go { require e in { A, B } else reject "no"\nn\' = 1 }',
      'swap `A`',
      ['on Go { require e in { C, B } else reject "no"'],
    ],
    ['on Go { require u is Some else reject "no"\nn\' = 1 }', 'swap', ['on Go { require u is Other else reject "no"']],
    ["on Go { u' = Some { v: 2 } }", 'swap', ["on Go { u' = Other { v: 2 } }"]],
    ["on Go { u' = Other { v: 2 } }", 'swap', ["on Go { u' = No }"]],
    ["on Go { let n = 2\nn' = n }", 'drop', ["n' = pre.n }"]],
    ['on Go { cancel t }', 'drop', ["on Go { n' = n }"]],
    ["on Go { e' = B match e { A =>\nn' = 1\n_ => n' = 2 } }", "drop `n' = 1", ['{ }']],
    [
      "on Go { match u { Some { v: x } =>\nn' = x\n_ => n' = 2 } }",
      "drop `n' = x",
      ["if false { n' = x } else { n' = n }"],
    ],
  ])('%j: %s', async (body, description, added) => {
    const result = await grade(machine(`action Go()\n${body}`, decls, state));
    expect(mutantOf(result, description).diff.added).toEqual(added);
  });

  it('are the same with CRLF, and after text outside the BMP', async () => {
    const result = await grade(`// 🙂\n${COUNTER}`.replaceAll('\n', '\r\n'));
    expect(result.mutants.map(({ diff }) => diff)).toEqual((await grade(COUNTER)).mutants.map(({ diff }) => diff));
  });

  it('change a function for the handlers, and not for the properties that read it', async () => {
    const body = `def room(): bool = fits(n + 1)\naction Up()\non Up { require room() else reject "full" n' = n + 1 }
      def sound(): bool = fits(n)\ninvariant small: sound() && natural(n)`;
    const result = await grade(machine(body, 'def fits(k: int): bool = k < 3\ndef natural(k: int): bool = k >= 0'));
    expect(fates(result)).toContain('change `<` to `<=` in `k < 3`: caught small');
    expect(mutantOf(result, 'k < 3').diff.added).toEqual(['def fits(k: int): bool = k <= 3']);
    expect(mutantOf(result, 'k >= 0')).toBeUndefined();
  });

  it('follow --set, also where only one file has the constant', async () => {
    const text = machine(`${UP.replace('2', 'TOP')}\ninvariant small: n <= 2`, 'const TOP = 2');
    const result = await grade([text, COUNTER], { set: new Map([['TOP', '1']]) });
    expect(mutantOf(result, '`<=` in `n < TOP`').status).toBe('survived');
  });
});

describe('behaving the same', () => {
  const twice = `action Up()\non Up { require n != 2 else reject "two"\nrequire n < 2 else reject "full"\nn' = n + 1 }`;

  it('includes another reason for a rejection, and is not counted', async () => {
    const result = await grade(machine(`${twice}\ninvariant small: n <= 2`));
    expect(mutantOf(result, 'of `n != 2`').status).toBe('same');
    expect(result.counted).toBe(2);
  });

  it('does not where a property reads the reason', async () => {
    const result = await grade(machine(`${twice}\nreject property why: n == 2 implies rejected("two")`));
    expect(fates(result)).toContain('drop the `require` of `n != 2`: caught why');
  });

  it("is judged on the original's amounts, which tell apart more than the mutant's", async () => {
    const body = `action Pay(c: Cents)\non Pay { require c <= 500 else reject "large" n' = 1 }\ninvariant small: n <= 1`;
    const { witness } = mutantOf(await grade(machine(body, 'quantity Cents 0..1000')), 'drop the `require`');
    expect(witness.steps).toMatchObject([{ data: { c: 501 }, stepKind: 'rejected' }]);
  });

  it('is not so of a mutant with other intents', async () => {
    const result = await grade(machine(`action Go()\non Go { n' = 1 cancel t }\ninvariant small: n <= 1`));
    expect(mutantOf(result, 'cancel t')).toMatchObject({ status: 'survived', instead: { intents: [] } });
  });
});

it("a survivor's run marks the answer that nothing asked for", async () => {
  const body = `action Go()\naction Done()\non Go { require n == 0 else reject "no" n' = 1 after 1s -> Done() as t }
    on Done { require n == 1 else reject "no" n' = 2 }\ninvariant small: n <= 2`;
  const result = await grade(machine(body));
  const marks = (description) => mutantOf(result, description).witness.steps.map(({ unsolicited }) => unsolicited);
  expect([marks('of `n == 1`'), marks("n' = 2")]).toEqual([[true], [undefined, undefined]]);
});

describe('configurations', () => {
  const machines = `service machine Bell { state { rung: bool = false } action Ring() on Ring { rung' = true } }
    service machine Button { state { bell: Ref<Bell> = none, presses: 0..2 = 0 } action Press()
      on Press { require bell != none else reject "unwired" require presses < 1 else reject "worn"
        presses' = presses + 1 send bell <- Ring() } }`;
  const door = (prefix) => `configuration door { bell: ${prefix}Bell button: ${prefix}Button { bell: bell }
    inputs { button.Press } bounds { transit 2 } reachable rings: bell.rung }`;

  it.each([
    ['in its file', [`module m\n${machines}\n${door('')}`]],
    ['in a file that uses it', [`module m\n${machines}`, `module house\nuse m\n${door('m.')}`]],
  ])("a machine's mutants meet the properties and initial values of a configuration %s", async (_, texts) => {
    const result = await grade(texts);
    expect(fates(result)).toContain('drop `send bell <- Ring()`: caught rings');
    expect(mutantOf(result, '`<=` in `presses < 1`')).toMatchObject({
      status: 'survived',
      instance: expect.stringMatching(/^button in \w+\.door$/),
      witness: { initial: { bell: 'bell' }, steps: [{ stepKind: 'accepted' }, { stepKind: 'rejected' }] },
    });
    expect(result.files).toHaveLength(1);
  });
});

describe('a limit is never a catch', () => {
  it('leaving the `check` domain is not', async () => {
    const text = machine(`${UP}\nreachable top: n == 2`, '', 'n: 0..9 check 0..2 = 0');
    const result = await grade(text);
    expect(result.mutants.map(({ status }) => status)).toEqual(['strayed', 'strayed', 'caught']);
    expect(result).toMatchObject({ verdict: 'INCONCLUSIVE', caught: 1, counted: 3 });
  });

  it('too many states make the grade INCONCLUSIVE, whatever the minimum', async () => {
    const text = machine(`${UP}\nreachable top: n == 2`, '', 'n: 0..99 = 0');
    const result = await grade(text, { maxStates: 10, min: 0 });
    expect([result.verdict, result.mutants[0].status]).toEqual(['INCONCLUSIVE', 'unknown']);
  });

  it('a mutant far larger than its original is searched to its end', async () => {
    const text = machine(`${UP}\ninvariant small: n < 30000`, '', 'n: 0..30001 = 0');
    expect(fates(await grade(text))[0]).toContain('caught');
  });

  it('an interrupt keeps what was judged', async () => {
    const stop = new AbortController();
    const onMutant = ({ mutant }) => mutant === 2 && stop.abort();
    const result = await grade(COUNTER, { signal: stop.signal, onMutant, min: 0 });
    expect([result.verdict, ...result.mutants.map(({ status }) => status)]).toEqual([
      'INCONCLUSIVE',
      'caught',
      'unknown',
      'unknown',
    ]);
  });
});

it("poly-ref takes each survivor's run as it is told, on the original and on the text of its diff", async () => {
  const text = readFileSync('seeds/approval/approval.poly', 'utf8').replace(/^ {2}\/\/ An order has.*/ms, '}');
  const replay = (program, steps) => {
    const reference = prepareReference(analyze(program).parsed, 'Request', { self: 'self' });
    let state = reference.initial;
    return steps.map(({ action, data, claims }) => {
      const step = reference.step(state, reference.offerFromJson(action, data, claims));
      state = reference.next(state, step);
      return { stepKind: step.outcome, state: reference.stateToJson(state) };
    });
  };
  const survivors = (await grade(text)).mutants.filter(({ status }) => status === 'survived');
  expect(survivors.length).toBeGreaterThan(20);
  for (const { line, diff, witness, instead } of survivors) {
    const mutant = text.split('\n').toSpliced(line - 1, diff.removed.length, ...diff.added);
    expect(witness.steps).toMatchObject(replay(text, witness.steps));
    expect(witness.steps.with(-1, instead)).toMatchObject(replay(mutant.join('\n'), witness.steps));
    expect(instead).not.toEqual(witness.steps.at(-1));
  }
});
