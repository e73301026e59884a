// The pages about a program inside a service. Each example is a fragment, so its scene gives it the names that it uses.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { postgresProgram, startPostgres } from '../../../tools/postgres.ts';
import { REFUND, settings } from '../../admission/projects.ts';
import { folderWith } from '../../cli.ts';
import { packageOf } from '../../release/packages.ts';
import { textOf } from '../manual.ts';
import { quoted } from '../shell.ts';

const BILLING = {
  'billing.poly': textOf('seeds/billing/billing.poly'),
  'poly.json': textOf('seeds/billing/poly.json'),
};

const LOANS = `module loans
enum Risk { Low, High }
enum Phase { New, Asking, Good, Stuck }
machine Loan {
  state { phase: Phase = New }
  terminal phase in { Good, Stuck }
  action Apply(text: Content)
  action Assessed(risk: Risk)
  action Failed()
  decision assess(text: Content) -> Risk { labels { read:private } timeout 1m ok(r) -> Assessed(r.answer) failed -> Failed() }
  on Apply { require phase == New else reject "asked" phase' = Asking decide assess(text) }
  on Assessed { phase' = risk == Low ? Good : Stuck }
  on Failed { phase' = Stuck }
}`;

const LOAD = "import { load } from '@poly-lang/poly';";

export const SERVICES = {
  'docs/effects.md': {
    setUp: {
      files: {
        'loans/loans.poly': LOANS,
        'loans/poly.json': settings({ effects: { 'decision.assess': { host: true } } }),
      },
    },
    async play(page) {
      page.install();
      await page.initAsAlice('loans');
      await page.sh('poly admit loans');
      const applies = `const askYourModel = () => ({ answer: 'Low', conf: 0.93 });
        for (const text of ['a roof', '']) {
          const { id } = await rt.create('loans.Loan');
          await rt.dispatch(id, 'Apply', { text: await rt.put(text) });
          console.log((await rt.waitFor(id, ({ phase }) => phase !== 'Asking')).state.phase);
        }
        await rt.close();`;
      expect(await page.node(page.example('js'), applies)).toMatch(/Good\nStuck$/);
    },
  },

  'docs/requests.md': {
    setUp: { files: BILLING },
    async play(page) {
      page.install();
      page.write('poly.json', page.example('json'));
      const refunds = `import { loadForTest } from '@poly-lang/poly/testing';
        const rt = await loadForTest('.');
        rt.script('payments.stop', { ok: { proration: { unused_amount: 1200 } } });
        rt.script('payments.refund', 'ok');
        const { id } = await rt.create('billing.Subscription', { key: 'sub_ann' });
        await rt.dispatch(id, 'Start', { payment: 'ch_ann' });
        await rt.dispatch(id, 'Cancel');
        await rt.settle();
        const subscription = rt.requests('payments.refund')[0].form['metadata[subscription]'];
        const event = { id: 'evt_1', data: { metadata: { subscription } } };`;
      const ends = 'console.log((await rt.get(id)).state.phase); await rt.close();';
      expect(await page.node(refunds, page.example('js'), ends)).toBe('Refunded');
    },
  },

  'docs/embedding.md': {
    needs: [postgresProgram('initdb')],
    async setUp() {
      const server = await startPostgres();
      onTestFinished(server.stop);
      const { hostname, port, username, pathname } = new URL(server.createDatabase());
      const effects = { 'payments.refund': { handler: 'pay.js' } };
      return {
        env: { PGHOST: hostname, PGPORT: port, PGUSER: username, PGDATABASE: pathname.slice(1) },
        files: {
          'refunds/refund.poly': REFUND,
          'refunds/pay.js': 'export default () => ({});',
          'refunds/poly.json': settings({ effects, callers: { agent: ['refunds.Desk.Ask'] } }),
        },
      };
    },
    async play(page) {
      page.install();
      await page.initAsAlice('refunds');
      await page.sh('poly keys add support-bot --agent && poly admit refunds');
      const [start, end] = page
        .example('js')
        .replace('/var/lib/refunds', page.path('state'))
        .split(/(?=await rt\.close)/);
      const reads = `const [savedCursor, saveCursor, done] = [() => null, () => {}, new Error()];
        const tellTheCustomer = ({ outcome }) => { console.log(outcome); throw done; };
        try { ${page.example('js', 1)} } catch (error) { if (error !== done) throw error; }`;
      const shows = "console.log((await rt.ledger(id)).findLast(({ action }) => action === 'Ask').cause.name);";
      expect(await page.node(start, reads, page.example('js', 2), shows, end)).toBe('ok\nsupport-bot');
    },
  },

  'docs/deploy.md': {
    needs: ['git'],
    setUp: {
      files: BILLING,
      env: { PAYMENTS_KEY: 'sk_unused' },
      ports: [8080],
      servers: ['--port'],
      repeated: ['ledger verify'],
    },
    async play(page) {
      page.install();
      page.write('.gitignore', 'node_modules\n');
      await page.sh('git init');
      await page.initAsAlice();
      await page.upTo('export POLY_KEYRINGS');
      await page.type('git add --force build');

      // What `nix build` does, by its own step. Nix too gives it the keyrings apart from the project.
      const server = folderWith({ 'keyrings.json': page.read('keyrings.json') });
      const { status, stderr, out } = packageOf(page.path('.'), {
        name: 'billing',
        keyrings: join(server, 'keyrings.json'),
      });
      expect(status, stderr).toBe(0);
      await page.sh(`mkdir server && cd server && ln -s ${quoted(out)} result`);
      Object.assign(page.words, { '/etc/billing': quoted(server), '/var/lib': page.path('lib') });
      expect(await page.toEnd()).toContain('CLEAN');

      const example = page.example('js').replace('/var/lib', page.path('lib'));
      const ends = "console.log((await rt.create('billing.Subscription')).state.phase); await rt.close();";
      expect(await page.node(LOAD, "const pool = 'another.db';", example, ends)).toBe('New');
    },
  },
};
