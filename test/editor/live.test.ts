// The graph beside a fresh check, on random edits. Searches run on this thread, and end when the test says.
import { checkSources, gather, tasksOf } from '@poly-lang/check';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createLiveCheck } from '../../packages/poly-agent/src/live/graph.ts';
import { analysisOf } from '../../packages/poly-agent/src/live/program.ts';
import { inputAmong } from '../../packages/poly-agent/src/lsp/workspace.ts';
import { environmentFor } from '../../packages/poly-api/src/environment.ts';
import { BANK, BANK_POLICY, SHOP, STORE } from './programs.ts';

const SETTINGS = { limits: { threads: 1, maxStates: 500 }, set: new Map() };

function liveCheck(run = (task) => task.run(environmentFor(SETTINGS.limits))) {
  const running = new Set();
  const state = { said: undefined, started: 0, running };
  function start(program, name, onReport) {
    const task = tasksOf(analysisOf(program)).find((each) => each.name === name);
    const finish = async () => {
      running.delete(finish);
      onReport(
        await run(task).then(
          (result) => ({ kind: 'result', result }),
          ({ message }) => ({ kind: 'failure', cause: message }),
        ),
      );
    };
    running.add(finish);
    state.started++;
    return () => running.delete(finish);
  }
  const onSettled = (standings) => {
    state.said = gather(standings, false);
  };
  const live = createLiveCheck(SETTINGS, { start, close() {} }, { onSettled });
  return Object.assign(state, {
    update(files) {
      const sources = Object.entries(files).map(([file, text]) => ({ file, text }));
      const inputs = sources.map((source) => inputAmong(source, () => sources));
      live.update(inputs);
      return inputs;
    },
    async finish(count = Number.POSITIVE_INFINITY) {
      for (let done = 0; done < count && running.size > 0; done++) await [...running][0]();
    },
  });
}

/** Each changes the `n`th place that fits. */
const CHANGES = [
  [/\n/g, '\n// 🧾 note\n'],
  [/ /g, '\r\n\t/* */ '],
  [/\b[0-2]\b/g, '1'],
  [/\b[0-2]\b/g, '3'],
  [/\b50[01]\b/g, '900'],
  [/deny/g, 'warn'],
  [/<=|>=/g, '=='],
  [/ - /g, ' + '],
  [/\bYes\b(?![,)])/g, 'No'],
  [/Yes, No/g, 'No, Yes'],
  [/ *(require|invariant|reachable).*\n/g, ''],
  [/service /g, ''],
  [/\n( *invariant.*)(\n *reachable.*)/g, (_, first, second) => `${second}\n${first}`],
  [/(?<=\n)(service machine .*?\n\}\n)(.*)/gs, (_, first, rest) => `${rest}\n${first}`],
  [/[{}]/g, ''],
];

function changed(original, files, { file, change, n }) {
  const { [file]: text, ...others } = files;
  if (change >= CHANGES.length || text === undefined)
    return change === CHANGES.length && Object.keys(others).length > 0 ? others : { ...files, [file]: original[file] };
  const [pattern, replacement] = CHANGES[change];
  let left = n % (text.match(pattern)?.length ?? 1);
  const replace = (...found) =>
    left-- !== 0 ? found[0] : typeof replacement === 'string' ? replacement : replacement(...found);
  return { ...files, [file]: text.replace(pattern, replace) };
}

it.each([
  ['two modules', { 'shop.poly': SHOP, 'store.poly': STORE }],
  ['a program and its policy', { 'bank.policy.poly': BANK_POLICY, 'bank.poly': BANK }],
])(
  'after any edits to %s, however they overtake the searches, it says what a fresh check says',
  async (_, original) => {
    const edit = fc.record({
      file: fc.constantFrom(...Object.keys(original)),
      change: fc.nat(CHANGES.length + 2),
      n: fc.nat(200),
      finished: fc.constantFrom(0, 1, 99, 99),
    });
    const verdicts = new Set();
    const property = fc.asyncProperty(fc.array(fc.noBias(edit), { minLength: 8, maxLength: 12 }), async (edits) => {
      const live = liveCheck();
      let files = original;
      for (const each of edits) {
        files = changed(original, files, each);
        const inputs = live.update(files);
        await live.finish(each.finished);
        if (live.running.size > 0) continue;
        expect(live.said).toEqual(await checkSources(inputs, environmentFor(SETTINGS.limits)));
        verdicts.add(live.said.verdict);
      }
      await live.finish();
    });
    await fc.assert(property, {
      seed: Number(process.env.POLY_SEED ?? 1),
      numRuns: process.env.POLY_SOAK === '1' ? 150 : 6,
    });
    expect([...verdicts]).toEqual(expect.arrayContaining(['CLEAN', 'FINDINGS', 'REFUSED']));
  },
);

it('a comment leaves a running search alone, and a change cancels it', async () => {
  const live = liveCheck();
  live.update({ 'store.poly': STORE });
  const [first] = live.running;
  live.update({ 'store.poly': `// Still the same.\n${STORE}` });
  expect([live.started, ...live.running]).toEqual([1, first]);
  live.update({ 'store.poly': STORE.replace('left - n', 'left') });
  expect([live.started, live.running.size, live.running.has(first)]).toEqual([2, 1, false]);
  await live.finish();
});

it('a policy is judged again when a constant of the program changes that only its `never` reads', async () => {
  const live = liveCheck();
  const policy = BANK_POLICY.replace('&& !step.claims.senior', '&& (STRICT || !step.claims.senior)');
  const verdicts = [];
  for (const value of [false, true]) {
    live.update({ 'bank.poly': `${BANK}const STRICT = ${value}`, 'bank.policy.poly': policy });
    await live.finish();
    verdicts.push(live.said.verdict);
  }
  expect([verdicts, live.started]).toEqual([['CLEAN', 'FINDINGS'], 3]);
});

it('a search that fails is never CLEAN', async () => {
  const live = liveCheck(() => Promise.reject(new Error('out of memory')));
  live.update({ 'store.poly': STORE });
  await live.finish();
  expect(live.said).toMatchObject({ verdict: 'INCONCLUSIVE', diagnostics: [{ code: 'PL3904' }, { code: 'PL3904' }] });
});
