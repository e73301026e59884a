// Each seed's README: its check, the same after its one-line change, and how to start it.
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { applyDiff } from '../markdown.ts';

const SET_UPS = {
  billing: { env: { PORT: '0' }, servers: ['node start.mjs'] },
  concierge: { servers: ['npx --no poly run'] },
};

const MORE = {
  refund: (page) => page.type('npx --no poly grade'),
  concierge: (page) =>
    page.type(`
      poly token --key helper
      PAYMENTS_KEY=sk_your_key poly run --mcp --key helper`),
};

const sceneOf = (seed) => ({
  setUp: SET_UPS[seed],
  async play(page) {
    page.install();
    page.copy(`seeds/${seed}`, seed);
    await page.sh(`cd ${seed}`);
    expect(await page.type('npx --no poly check')).toBe(page.example('text'));
    await page.toEnd();
    await MORE[seed]?.(page);
    page.write(`${seed}.poly`, applyDiff(page.read(`${seed}.poly`), page.example('diff')));
    expect(await page.type('npx --no poly check # exits 1')).toBe(page.example('text', 1));
  },
});

export const SEEDS = Object.fromEntries(readdirSync('seeds').map((seed) => [`seeds/${seed}/README.md`, sceneOf(seed)]));
