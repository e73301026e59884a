// A program whose one effect meets all five refusals and a policy, and a kernel that a test drives by hand.
import { openKernel } from '@poly-lang/run';
import { eventsOfIntent, readBudgets, readInbox } from '@poly-lang/run/gate';
import { verifyStore } from '@poly-lang/run/ledger';
import { keyringsOf, newPrivateKey, parsePublicKey, publicKeyText, signerOf, verifyRecord } from '@poly-lang/trust';
import { onTestFinished } from 'vitest';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { replayerOf } from '../../packages/poly-api/src/ledger/replay.ts';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { openWithCedar } from '../../packages/poly-run/src/gate/policies.ts';
import { openAnchorFolder } from '../../packages/poly-run/src/restore/anchor-folder.ts';
import { folderWith } from '../cli.ts';
import { admitted } from '../run/shop.ts';
import { signFor } from './sign.ts';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const HOST = { kind: 'host', name: 'host' };
export const agent = (name) => ({ kind: 'agent', name });

export const deskSource = ({ caps = 'cap cents 1000 per day', exhausted = 'deny' } = {}) => `
module desk
audience { everyone < customer < staff }
budget refunds { ${caps} on exhausted ${exhausted} }
credential bank: oauth { scopes { refund, read } }
quantity Cents 0..1000000
enum Rail { Card, Wire }

service machine Desk {
  state { flip: bool = false }
  action Ask(amount: Cents, rail: Rail, to: Content, note: Content, reader: Principal)
  action Later(amount: Cents, rail: Rail, to: Content, note: Content, reader: Principal)
  action Due(amount: Cents, rail: Rail, to: Content, note: Content, reader: Principal)

  effect pay(amount: Cents, rail: Rail, to: Content, note: Content, reader: Principal) {
    kind "bank.pay" labels { egress:external } class irreversible
    retry { attempts 3, base 1s, timeout 1m } idempotent header "Idempotency-Key" window 24h
    envelope to
    audience customer for reader
    freshness 10m
    budget refunds cost amount
    uses bank { refund }
  }
  on Ask { flip' = !flip emit pay(amount, rail, to, note, reader) }
  on Later { flip' = !flip after 1s -> Due(amount, rail, to, note, reader) as later }
  on Due { flip' = !flip emit pay(amount, rail, to, note, reader) }
}
`;

export const policyOf = (items) => `module desk.rules\npolicy limits { scope "desk"\n${items}\n}`;

export const ALLOW_ALL = policyOf('obligation anything "Anything goes." rule { require true else deny }');

const SETTINGS = {
  format: 1,
  project: 'desk',
  effects: { 'bank.pay': { host: true } },
  callers: { agent: ['*'] },
  sources: { crm: { trusted: true }, inbox: {} },
};

export const deskFiles = ({ policy = ALLOW_ALL, settings = {}, ...options } = {}) => ({
  'desk.poly': deskSource(options),
  ...(policy && { 'desk.policy.poly': policy }),
  'poly.json': JSON.stringify({ ...SETTINGS, ...settings }),
});

export const admittedDesk = (options) => admitted(deskFiles(options));

export const KEYS = Object.fromEntries(
  Object.entries({ alice: 'person', bob: 'person', helper: 'agent', junior: 'agent' }).map(([name, kind]) => [
    name,
    signerOf(name, kind, newPrivateKey()),
  ]),
);

const ENTRIES = Object.values(KEYS).map(({ privateKey, ...key }) => ({
  ...key,
  publicKey: parsePublicKey(publicKeyText(privateKey)),
  claims: {},
  revoked: false,
  dev: false,
}));

export const allowance = (more = {}) => ({ kind: 'bank.pay', values: {}, ceilings: {}, ...more });

/** The rest of `options` goes to the kernel. `world` is what several workers share, and what a test changes. */
export async function openDesk(dir, store, { world, wrapDatabase = (database) => database, ...options } = {}) {
  const project = openProject(dir, { dev: true });
  world ??= {
    now: Date.UTC(2030, 0, 15, 12),
    keyrings: keyringsOf([...project.keyrings().keys, ...ENTRIES]),
    answer: () => ({ kind: 'ok', result: null }),
    onAsk() {},
    asked: 0,
    sent: [],
    notices: [],
    anchor: folderWith({}),
  };
  async function openPolicy(plan, text) {
    const ask = await openWithCedar(plan, text);
    return (...given) => {
      world.asked++;
      world.onAsk();
      return ask(...given);
    };
  }
  async function perform(attempt) {
    world.sent.push(attempt.data);
    return world.answer(attempt);
  }
  const kernel = await openKernel({
    ...project,
    keyrings: () => world.keyrings,
    database: wrapDatabase(await openDatabase(dir, store)),
    clock: { now: () => world.now, elapsed: () => world.now },
    worker: { anchor: await openAnchorFolder(world.anchor), perform, hostKinds: () => ['bank.pay', 'decision.draft'] },
    openPolicy,
    onNotice: (notice) => world.notices.push(notice),
    ...options,
  });
  onTestFinished(() => kernel.close(0));
  const { context, worker } = kernel;
  const sign = (name, type, body) => signFor(context, KEYS[name], type, () => body);
  const file = async (name, type, body) => (await kernel.file(await sign(name, type, body))).id;

  const desk = {
    kernel,
    world,
    sign,
    file,
    body: (more = {}) => kernel.put(HOST, 'text', { source: 'crm', ...more }),
    grant: (more = {}, by = 'alice') =>
      file(by, 'grant', { credential: 'bank', scopes: ['refund'], expiresAt: world.now + 30 * DAY, ...more }),
    mandate: (more = {}, by = 'alice') =>
      file(by, KEYS[by].kind === 'person' ? 'mandate' : 'delegation', {
        agent: 'helper',
        key: KEYS[more.agent ?? 'helper']?.id ?? null,
        parent: null,
        allows: [allowance()],
        expiresAt: world.now + 30 * DAY,
        ...more,
      }),
    revoke: (record, by = 'alice') => file(by, KEYS[by].kind === 'person' ? 'revocation' : 'withdrawal', { record }),
    revokeKey(name) {
      world.keyrings = keyringsOf(
        world.keyrings.keys.map((key) => (key.name === name ? { ...key, revoked: true } : key)),
      );
    },
    inbox: () => readInbox(context.database.reader),
    budgets: () => context.look((work) => readBudgets(context, work)),
    async approval(intent, more = {}) {
      const { payload, reason } = (await desk.inbox()).find((each) => each.intent === intent.id);
      return { answer: 'approve', intent: intent.id, payload, reason, expiresAt: world.now + DAY, ...more };
    },
    approve: async (intent, more, by = 'alice') => file(by, 'approval', await desk.approval(intent, more)),
    /** Proposes an intent, and leaves it to `settle`. */
    async propose({ caller = HOST, action = 'Ask', key, ...data } = {}) {
      const { id } = await kernel.create(HOST, { machine: 'desk.Desk', key });
      const to = 'to' in data ? data.to : await desk.body();
      await kernel.dispatch(caller, {
        id,
        action,
        data: { amount: 10, rail: 'Card', note: null, reader: 'ann', ...data, to },
      });
      const last = (await kernel.events(id, { limit: 1000 })).findLast(({ type }) => type === 'step');
      return { id: last.intents[0].id, instance: id };
    },
    async settle(afterMs = 0) {
      world.now += afterMs;
      while (await worker.round()) await worker.landed();
    },
    events: (intent) => eventsOfIntent(context.database.reader, intent),
    /** The gate's last word on it, as `allowed` or `denied: no-grant`. */
    async fate(intent) {
      const last = (await desk.events(intent)).findLast(({ type }) =>
        ['allowed', 'denied', 'escalated', 'held'].includes(type),
      );
      return last ? [last.type, last.reason].filter(Boolean).join(': ') : 'undecided';
    },
    async ask(request) {
      const intent = await desk.propose(request);
      await desk.settle();
      return desk.fate(intent);
    },
    async verify() {
      await worker.seal();
      const { verdict, findings } = await verifyStore({
        ...project,
        database: context.database,
        anchorFolder: world.anchor,
        openRecord: ({ envelope, type }) =>
          verifyRecord(envelope, { type, project: project.project, keyrings: world.keyrings }).body,
        replayerOf,
      });
      return findings.length > 0 ? findings.map(({ message }) => message) : verdict;
    },
  };
  return desk;
}
