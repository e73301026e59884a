import { checkSource } from '@poly-lang/api';
import { expect, it } from 'vitest';

it('a graph too large to keep during the search gives the same findings', async () => {
  const text = `module t service machine M {
    state { c: map<0..2, 0..9> = [0, 0, 0] }
    action Turn(i: 0..2)
    effect tick(dial: 0..2) { labels { exec } }
    on Turn { c' = c with [i] = (c[i] + 1) % 10 emit tick(dial: i) }
    liveness each: forall i in 0..2: c[i] > 0 leads to c[i] == 0 under fair { Turn(*) }
    liveness any: c[2] == 7 leads to c[2] == 0 under fair { Turn }
    path property few: count("tick") <= 12 per dial
  }`;
  // The edges take 28 kB, and are kept only within a sixteenth of the limit.
  const [kept, traced] = await Promise.all(
    [2 ** 30, 200_000].map((maxMemoryBytes) => checkSource(text, { maxMemoryBytes })),
  );
  expect(kept.checked[0].properties.map(({ status }) => status)).toEqual(['holds', 'broken', 'broken']);
  expect([traced.checked, traced.diagnostics]).toEqual([kept.checked, kept.diagnostics]);
});

// There are 31 bits for groups, so the exits 0 and 31 share one.
it.each([
  ['one exit is open all round it', 'i == 31', 'holds'],
  ['two exits take turns', 'i == (lit ? 0 : 31)', 'broken'],
])('a loop among many fairness groups, where %s', async (_, isOpen, status) => {
  const { checked } = await checkSource(`module t service machine M {
    state { lit: bool = false, out: bool = false }
    action Flip()
    action Exit(i: 0..39)
    on Flip { lit' = !lit }
    on Exit { require ${isOpen} else reject "shut" out' = true }
    liveness leaves: eventually out under fair { Exit(*), Flip }
  }`);
  expect(checked[0].properties[0].status).toBe(status);
});
