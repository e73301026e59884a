// From a project's files, through admission, to what a target on loopback receives.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit, load, Refused } from '@poly-lang/api';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { folderWith } from '../cli.ts';
import { answering, SECRET, startTarget } from './effects-bench.ts';

afterEach(() => vi.unstubAllEnvs());

const PAGE = readFileSync('docs/effects.md', 'utf8');
const example = (language: string): string => PAGE.match(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'ms'))[1];

async function admitted(files: Record<string, string>): Promise<string> {
  const folder = folderWith(files);
  vi.stubEnv('XDG_CONFIG_HOME', folderWith({}));
  expect(await admit(folder, { dev: true })).toMatchObject({ admitted: true });
  return folder;
}

async function started(folder: string) {
  const runtime = await load(folder, { dev: true, environment: 'staging', onNotice: () => {} });
  onTestFinished(() => runtime.close());
  const reaches = (id: string, state: object) =>
    expect.poll(async () => (await runtime.get(id)).state, { timeout: 30_000, interval: 20 }).toMatchObject(state);
  return { runtime, reaches };
}

/** The project of docs/effects.md. */
const plans = (base: string, handler = example('ts')): Promise<string> =>
  admitted({
    'plans.poly': readFileSync('seeds/prorated-refund/prorated-refund.poly', 'utf8'),
    'poly.json': example('json').replace('http://127.0.0.1:8081', base),
    'prorate.ts': handler,
  });

async function cancelling(folder: string, phase: string): Promise<void> {
  const { runtime, reaches } = await started(folder);
  const { id } = await runtime.create('plans.Plan');
  await runtime.dispatch(id, 'Start', { price: 36_600 });
  await runtime.dispatch(id, 'Cancel', { daysLeft: 40 });
  await reaches(id, { phase });
  await runtime.close();
}

function storeOf(folder: string): string {
  const names = readdirSync(join(folder, '.poly')).filter((name) => name.startsWith('store.db'));
  return names.map((name) => readFileSync(join(folder, '.poly', name), 'latin1')).join('');
}

it('a handler works a refund out, a lost reply is retried under the same key, and no secret is stored', async () => {
  const { url, seen } = await startTarget((response, { headers }) =>
    seen.length === 1 ? response.destroy() : response.end(JSON.stringify(headers)),
  );
  const folder = await plans(url);
  await expect(started(folder)).rejects.toThrow('the variable PAYMENTS_KEY is not set');
  vi.stubEnv('PAYMENTS_KEY', SECRET);
  await cancelling(folder, 'Refunded');
  const headers = { authorization: `Bearer ${SECRET}`, 'idempotency-key': seen[0].headers['idempotency-key'] };
  expect(seen).toMatchObject(Array(2).fill({ url: '/v1/refunds', body: '{"cents":4000}', headers }));
  expect(storeOf(folder)).toContain(headers['idempotency-key']);
  expect(storeOf(folder)).not.toContain(SECRET);
});

it('a handler that refuses fails its effect, and the ledger says why', async () => {
  vi.stubEnv('PAYMENTS_KEY', SECRET);
  const { url, seen } = await startTarget();
  const folder = await plans(url, "export default (_, { refuse }) => refuse('the tariff is unknown');");
  await cancelling(folder, 'NeedsHelp');
  expect([seen, storeOf(folder).includes('the tariff is unknown')]).toEqual([[], true]);
});

const TRIAGE = `module triage
enum Phase { New, Asking, Urgent, Routine, Unread }
enum Urgency { Low, High }
machine Ticket {
  state { phase: Phase = New }
  terminal phase in { Urgent, Routine, Unread }
  action Open(mail: Content)
  action Judged(urgency: Urgency, sure: Conf)
  action NotJudged()
  decision judge(text: Content) -> Urgency {
    provider "model"
    labels { egress:external }
    class none
    targets { egress: "https://model.example.com/judge" }
    timeout 20s
    ok(r) -> Judged(urgency: r.answer, sure: r.conf)
    failed -> NotJudged()
  }
  on Open { require phase == New else reject "open" phase' = Asking decide judge(text: mail) }
  on Judged { phase' = urgency == High && sure >= 0.9 ? Urgent : Routine }
  on NotJudged { phase' = Unread }
}`;

async function triage(base: string, model: object, files: Record<string, string> = {}) {
  const environments = { staging: { 'https://model.example.com': base } };
  const settings = JSON.stringify({ format: 1, project: 'triage', providers: { model }, environments });
  const { runtime, reaches } = await started(
    await admitted({ 'triage.poly': TRIAGE, 'poly.json': settings, ...files }),
  );
  async function opening(text: string, phase: string): Promise<void> {
    const { id } = await runtime.create('triage.Ticket');
    await runtime.dispatch(id, 'Open', { mail: await runtime.put(text) });
    await reaches(id, { phase });
  }
  return { runtime, opening };
}

it("a decision's provider gets the text, and only an answer that fits is taken", async () => {
  const { url, seen } = await startTarget((response, { body }) =>
    response.end(JSON.stringify({ answer: body.includes('fire') ? 'High' : 'Unheard of', conf: 0.95 })),
  );
  const { opening } = await triage(url, { http: {} });
  await opening('The shop is on "fire"', 'Urgent');
  await opening('Hello', 'Unread');
  expect(seen.map(({ body }) => JSON.parse(body))).toEqual([{ text: 'The shop is on "fire"' }, { text: 'Hello' }]);
});

it('a handler can ask a provider in its own words', async () => {
  const { url, seen } = await startTarget(answering(200, {}, '{"score":0.98765}'));
  const handler = `export default async ({ text }, { read, request }) => {
    const { json } = await request('https://model.example.com/judge/v2', { json: { prompt: await read(text) } });
    return { answer: 'High', conf: Math.floor(json.score * 1000) / 1000 };
  };`;
  const { opening } = await triage(url, { handler: 'judge.js' }, { 'judge.js': handler });
  await opening('Help', 'Urgent');
  expect(seen).toMatchObject([{ url: '/judge/v2', body: '{"prompt":"Help"}' }]);
});

it('the host program can decide, or refuse to', async () => {
  const { url, seen } = await startTarget();
  const { runtime, opening } = await triage(url, { host: true });
  runtime.handle('decision.judge', async ({ text }, { read }) => {
    if ((await read(text)) === 'spam') throw new Refused('it is spam');
    return { answer: 'Low', conf: 1 };
  });
  await opening('Hello', 'Routine');
  await opening('spam', 'Unread');
  expect(seen).toEqual([]);
});
