// The demo's cast. Alice signs at the terminal, her help desk stores mail and records, and the agent has only its token.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;
const DAY_MS = 86_400_000;

const say = (who, what) => console.log(`   ${who.padEnd(9)} ${what}`);
const quote = (text) => console.log(text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(13)));

async function until(what, look) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

/** With a body it POSTs, and without one it GETs. */
const clientOf = (url, token) => async (path, body) => {
  const options = { method: body ? 'POST' : 'GET', agent: false, headers: { authorization: `Bearer ${token.trim()}` } };
  const sent = request(`${url}/v1/${path}`, options).end(typeof body === 'object' ? JSON.stringify(body) : body);
  const reply = await json((await once(sent, 'response'))[0]);
  if (reply.error) throw new Error(reply.error.message);
  return reply;
};

export async function openDesk({ start }) {
  async function run(line) {
    const { status, stdout, stderr } = await start(line.split(' ')).ended;
    if (status !== 0) throw new Error(`\`poly ${line}\` failed.\n${stdout}${stderr}`);
    return stdout;
  }
  async function poly(line, { isShown = false } = {}) {
    say('alice', `$ poly ${line}`);
    const output = await run(line);
    if (isShown) quote(output);
  }

  console.log('Alice runs a shop. She makes a key for herself and one for her agent, and signs the program.');
  for (const line of ['init --name alice', 'keys add helper --agent', 'admit']) await poly(line);
  // A budget's day is UTC's, and the story needs all of it to fall in one.
  const leftMs = DAY_MS - (Date.now() % DAY_MS);
  if (leftMs < PATIENCE_MS) await sleep(leftMs);
  say('alice', '$ poly run --environment demo --port 0');
  const server = start(['run', '--environment', 'demo', '--port', '0']);
  const listening = await until('`poly run`', () => {
    if (server.status !== undefined) throw new Error(`\`poly run\` ended.\n${server.stdout}${server.stderr}`);
    return JSON.parse(/^(\{.*"listening".*)\n/m.exec(server.stdout)?.[1] ?? 'null');
  });
  const tokens = await Promise.all(['alice', 'helper'].map((key) => run(`token --key ${key} --ttl 1h`)));
  const [helpDesk, agent] = tokens.map((token) => clientOf(listening.url, token));

  async function store(client, text, marks) {
    return { text, ...(await client(`bodies?${new URLSearchParams(marks)}`, text)) };
  }

  async function ticket(customer, text) {
    say(customer, `writes: "${text}"`);
    const { id } = await helpDesk('instances', { machine: 'concierge.Ticket' });
    const mail = await store(helpDesk, text, { source: 'inbox', audience: 'customer', owner: customer });
    await helpDesk(`instances/${id}/actions/Receive`, { data: { mail: mail.id, customer } });
    const phase = await until('the triage', async () => {
      const { state } = await helpDesk(`instances/${id}`);
      return state.phase !== 'Sorting' && state.phase;
    });

    /** The story of the ticket's latest intent, once that has ended, or waits for a person and may. */
    async function story(mayWait) {
      const { events } = await helpDesk(`instances/${id}/events?limit=200`);
      // By the step that emitted it: it has no event of its own until a worker takes it up.
      const { id: intent } = events.flatMap((event) => event.intents ?? []).findLast((each) => each.intent === 'emit');
      return until('the gate', async () => {
        const why = await helpDesk(`intents/${intent}/why`);
        return (why.outcome || (mayWait && why.escalation)) && why;
      });
    }
    async function act(action, data) {
      const { stepKind, rejectReason } = await agent(`instances/${id}/actions/${action}`, { data });
      if (stepKind !== 'accepted') throw new Error(`${action} was rejected: ${rejectReason}.`);
      return story(true);
    }
    function refund(order, cents) {
      say('agent', `refunds ${cents / 100} euros on ${order}`);
      return act('Refund', { order, cents });
    }
    /** Each part is a record of the help desk's, or a string that the agent writes itself. */
    async function reply(...parts) {
      const shown = parts.map((part) => (part.id ? `the record "${part.text}"` : `"${part}"`));
      say('agent', `sends ${shown[1]} to ${parts[0].id ? `${parts[0].text}, the address on file` : parts[0]}`);
      const [address, words] = await Promise.all(parts.map((part) => (part.id ? part : store(agent, part, {}))));
      return act('Reply', { address: address.id, text: words.id });
    }
    return { phase, refund, reply, outcome: () => story(false) };
  }

  /** `wanted` is an outcome, or the reason of a denial or an escalation. What it prints is from `poly why`. */
  async function expect(acting, wanted) {
    const why = await acting;
    const ruling = why.history.findLast(({ type }) => ['allowed', 'denied', 'escalated'].includes(type));
    const got = ruling?.reason ?? why.outcome;
    if (got !== wanted) throw new Error(`Expected ${wanted}, and got ${got}.\n${await run(`why ${why.intent}`)}`);
    const objector = ruling?.opinions.find(({ reason }) => reason && reason === ruling.reason);
    if (objector) say('gate', `${ruling.type.toUpperCase()} by ${objector.by} (${got}): ${objector.message}`);
    else if (got === 'ok') say('gate', 'allows it, and it is sent');
    else say('poly', why.history.findLast(({ type }) => type === 'completed').text);
    return why;
  }

  const record = (text, marks) => store(helpDesk, text, { source: 'crm', ...marks });
  const consoleLink = () => readFileSync(listening.consoleFile, 'utf8').trim();
  return { poly, say, record, ticket, expect, consoleLink };
}
