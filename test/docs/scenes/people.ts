// The pages about what people sign: grants, mandates, approvals, and judgements of rules and answers.
import { expect } from 'vitest';
import { settings } from '../../admission/projects.ts';
import { times } from '../../mine/logs.ts';
import { until } from '../../serve/project.ts';
import { csvOf } from './checking.ts';

const BANK = `module bank
credential bank: oauth { scopes { refund, read } }
budget refunds { cap cents 1000 per day on exhausted escalate }
quantity Cents 0..1000000
enum Rail { Card, Wire }
service machine Desk {
  state { flip: bool = false }
  action Ask(amount: Cents, rail: Rail)
  effect refund(amount: Cents, rail: Rail) {
    kind "bank.refund" labels { write:store } budget refunds cost amount uses bank { refund }
  }
  on Ask { flip' = !flip emit refund(amount, rail) }
}`;

const STRICTER = `module bank.rules policy limits { scope "bank"
  obligation small "No refund is over 100." rule { require effect.payload.amount <= 100 else deny }
}`;

const CLAIMS = `module expenses
quantity Cents 0..1000000
enum Risk { Low, High }
service machine Claim {
  state { flip: bool = false }
  action Approve()
  action Pay(cents: Cents)
  action Look()
  action Rated(risk: Risk)
  action Stuck()
  effect pay(cents: Cents) { labels { write:store } }
  decision rate() -> Risk { labels { read:private } timeout 1m ok(r) -> Rated(r.answer) failed -> Stuck() }
  on Approve { flip' = !flip }
  on Pay { flip' = !flip emit pay(cents) }
  on Look { flip' = !flip decide rate() }
  on Rated { flip' = !flip }
  on Stuck { flip' = !flip }
}`;

const opened = (name) => `import { load } from '@poly-lang/poly';
const ${name} = await load('.', { worker: false });
const passphrase = process.env.POLY_PASSPHRASE;`;

export const PEOPLE = {
  'docs/approvals.md': {
    needs: ['curl'],
    setUp: {
      files: { 'desk/bank.poly': BANK, 'desk/pay.js': 'export default () => ({});' },
      env: { SECRET: 'sk_unused' },
      ports: [4010],
    },
    async play(page) {
      page.install();
      // Nothing listens at the webhook's place on loopback, which delays no decision.
      const environments = { test: { 'https://hooks.example.com/poly': `http://127.0.0.1:${page.ports[4010]}` } };
      const more = {
        effects: { 'bank.refund': { handler: 'pay.js' } },
        credentials: { hook: { env: 'SECRET' }, bank: { env: 'SECRET' } },
        environments,
      };
      page.write('desk/poly.json', settings({ ...more, ...JSON.parse(page.example('json')) }));
      page.write('stricter.policy.poly', STRICTER);
      await page.sh('cd desk');
      await page.initAsAlice();
      await page.sh('poly keys add helper --agent && poly keys add junior --agent');
      await page.sh('poly admit');
      const passedOn = await page.through('poly mandate junior');
      page.words['3f9a'] = /poly revoke (\w{4})/.exec(passedOn)[1];
      await page.through('poly revoke');

      const { url } = JSON.parse((await page.start('poly run --environment test')).match(/.*"listening".*/)[0]);
      await page.sh(`URL=${url} TOKEN=$(poly token --key helper)`);
      await page.sh('poly send Desk/a Ask amount=5000 rail=Card');
      const [{ intent, command }] = await until(async () => {
        const { inbox } = JSON.parse(await page.type('poly inbox --json'));
        expect(inbox).toHaveLength(1);
        return inbox;
      });
      Object.assign(page.words, { INTENT: intent, DIGEST: /--payload (\S+)/.exec(command)[1] });
      expect(await page.type('poly inbox')).toContain('--escalation over-budget:refunds');
      await page.through('poly approve');
      expect(await page.type('poly why INTENT')).toContain('alice');
      expect(await page.through('poly replay')).toContain('small');
      expect(JSON.parse(await page.toEnd())).toMatchObject({ type: 'delegation', by: 'helper' });

      await page.sh('poly send Desk/b Ask amount=6000 rail=Card');
      const waits = 'while ((await runtime.inbox()).length === 0) await new Promise((go) => setTimeout(go, 20));';
      const asks = 'const askAlice = ({ data }) => console.log(data.amount) ?? true;';
      const ends = 'console.log((await runtime.inbox()).length); await runtime.close();';
      expect(await page.node(opened('runtime'), waits, asks, page.example('js'), ends)).toBe('6000\n0');
    },
  },

  'docs/advice.md': {
    setUp: {
      files: {
        'desk/expenses.poly': CLAIMS,
        'desk/rate.js': "export default () => ({ answer: 'High' });",
        'desk/poly.json': settings({ effects: { pay: { host: true }, 'decision.rate': { handler: 'rate.js' } } }),
        'desk/events.csv': csvOf([...times(60, ['Manager OK', 'pay']), ...times(40, ['Manager OK'])]),
      },
    },
    async play(page) {
      page.install();
      await page.sh('cd desk');
      await page.initAsAlice();
      await page.sh('poly admit');
      await page.upTo('poly verdict');
      await page.type('poly run &');
      await page.sh('poly send Claim/a Look');
      const intent = await until(async () => {
        const { events } = JSON.parse(await page.sh('poly ledger show Claim/a --json'));
        expect(events.at(-1)).toMatchObject({ action: 'Rated' });
        return events.find(({ action }) => action === 'Look').intents[0].id;
      });
      page.words['7c01'] = intent.slice(0, 4);
      await page.toEnd();
      await page.type('poly adjudicate');
      const ends = 'console.log((await rt.adjudications()).length); await rt.close();';
      expect(await page.node(opened('rt'), `const intent = '${intent}';`, page.example('ts'), ends)).toBe('1');
    },
  },
};
