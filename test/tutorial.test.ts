import { expect, it } from 'vitest';
import { describeWith } from '../tools/test/outside-programs.ts';
import { openPage } from './docs/reader.ts';
import { installIn } from './installed.ts';
import { onPostgres } from './run/stores.ts';

describeWith(['bash', 'curl'], 'the tutorial', () =>
  onPostgres('from the installed package', (server) => {
    it('works as it is written, and pays the seller once', async () => {
      const page = await openPage('docs/tutorial.md', {
        programs: { poly: null, npx: null },
        ports: [9000],
        words: {
          'postgres://USER:PASSWORD@localhost/escrow': server().createDatabase(),
          // The reader waits for the server's first line, and finds it a free port.
          '> run.log': '--port 7659 | tee run.log',
        },
        skipped: ['npm install'],
        repeated: ['poly inbox', 'poly show', 'poly ledger verify'],
      });
      installIn(page.path('.'));
      await page.upTo('poly init');
      expect(await page.sh('command -v poly')).toBe(page.path('../node_modules/.bin/poly'));
      await page.sh('poly fmt --check');
      await page.toEnd();
      await page.sh('wait');
      expect(page.read('run.log')).toContain('"store":"postgres://');
    });
  }),
);
