// Effects a second through all five refusals and a ten-rule policy, beside the same program without them.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execute, type Measurement, poly, type Row } from './measure.ts';
import { type Dialect, inPlace, inTurns, job, type Place, perSecond } from './run-places.ts';

const DECLARATIONS = `
audience { everyone < customer < staff }
budget refunds { cap cents 1000000000000 per day cap cents 1000000000000 per run }
credential bank: oauth { scopes { refund } }`;

const CLAUSES =
  'envelope account audience customer for customer freshness 1h budget refunds cost amount uses bank { refund }';

const program = (url: string, isGated: boolean): string => `module bench ${isGated ? DECLARATIONS : ''}
quantity Cents 0..100000000
enum Rail { Card, Wire }
service machine Desk {
  state { asked: 0..99 = 0 }
  action Ask(amount: Cents, rail: Rail, account: Content, customer: Principal)
  effect refund(amount: Cents, rail: Rail, account: Content, customer: Principal) {
    kind "bank.refund" labels { egress:external } class irreversible targets { egress: "${url}" }
    idempotent header "Idempotency-Key" window 24h ${isGated ? CLAUSES : ''}
  }
  on Ask { asked' = (asked + 1) % 100 emit refund(amount, rail, account, customer) }
}`;

const RULES = [
  'require effect.payload.amount > 0 else deny',
  'require effect.payload.amount <= 50000000 else deny',
  'when effect.kind == "bank.refund" require effect.payload.amount <= 10000000 else escalate',
  'when effect.payload.rail == Wire require effect.payload.amount <= 100000 else escalate',
  'when effect.payload.amount > 5000 require effect.payload.rail == Card else deny',
  'when effect.labels has "egress:external" require effect.payload.account != none else deny',
  'when effect.class == "irreversible" require effect.payload.customer != none else deny',
  'when effect.machine == "bench.Desk" require machine("bench.Desk").asked < 99 else warn',
  'when machine("bench.Desk").asked > 90 require effect.payload.amount < 20000000 else escalate',
  'when effect.payload.amount < 100 require effect.payload.rail in { Card } else warn',
];

const POLICY = `module bench.rules policy limits { scope "bench"
${RULES.map((rule, at) => `obligation rule-${at + 1} "Rule ${at + 1}." rule { ${rule} }`).join('\n')}
}`;

const SETTINGS = {
  format: 1,
  effects: { 'bank.refund': { http: { credential: 'bank' } } },
  credentials: { bank: { env: 'BANK_KEY' } },
  callers: { agent: ['*'] },
  sources: { crm: { trusted: true } },
};

function side({ fresh }: Place, url: string, isGated: boolean): Promise<number> {
  const settings = JSON.stringify({ ...SETTINGS, project: isGated ? 'gated' : 'ungated' });
  const files = { 'poly.json': settings, 'bench.poly': program(url, isGated) };
  const [project, store] = fresh(isGated ? { ...files, 'bench.policy.poly': POLICY } : files);
  execute(poly('admit', project));
  if (!isGated) return job('ungated', project, store);
  execute(poly('create', 'bench.Desk', '--dir', project, '--store', store));
  const where = ['--dir', project, '--store', store, '--for', '1d'];
  execute(poly('grant', 'bank', '--scopes', 'refund', ...where));
  execute(
    poly(
      'mandate',
      'helper',
      '--kind',
      'bank.refund',
      '--value',
      'rail=Card',
      '--ceiling',
      'amount=10000000',
      ...where,
    ),
  );
  return job('gated', project, store);
}

function effectRate(dialect: Dialect): Promise<Measurement> {
  return inPlace(dialect, async (place) => {
    const bank = createServer((request, reply) => request.resume().on('end', () => reply.end('{}')));
    await once(bank.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(bank.address() as AddressInfo).port}/refunds`;
    const outside = process.env;
    // Keys of its own, and none of the user's.
    const plain = Object.entries(outside).filter(([name]) => !name.startsWith('POLY_'));
    const own = {
      XDG_CONFIG_HOME: join(place.folder, 'keys'),
      POLY_PASSPHRASE: 'for a benchmark',
      BANK_KEY: 'a secret',
    };
    process.env = { ...Object.fromEntries(plain), ...own };
    try {
      execute(poly('init', place.fresh({})[0], '--name', 'alice'));
      execute(poly('keys', 'add', 'helper', '--agent'));
      const [ours, peer] = await inTurns(5, [() => side(place, url, true), () => side(place, url, false)]);
      return { ours: perSecond(ours), peer: `ungated ${perSecond(peer)}`, figure: ours / peer };
    } finally {
      process.env = outside;
      bank.close();
    }
  });
}

export const GATE_ROWS: readonly Row[] = (['sqlite', 'postgres'] as const).map((dialect) => ({
  name: `${dialect}-gate`,
  unit: '×',
  goal: 0.7,
  isFloor: true,
  measure: () => effectRate(dialect),
}));
