import { checkSource } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';

const MACHINES = `module net
enum Stage { Idle, Waiting, Done }
opaque Token
claims Staff { id: Principal }
machine Client {
  state { stage: Stage = Idle, server: Ref<Server> = none, ask: 0..9 check 0..3 = 1 }
  terminal stage == Done
  action Go()
  action Answer()
  on Go {
    require stage == Idle else reject "busy"
    stage' = Waiting
    send server <- Ask(from: self, n: ask)
  }
  on Answer {
    require stage == Waiting else reject "stale"
    stage' = Done
  }
}
service machine Server {
  state { served: 0..2 = 0, last: Ref<Client> = none }
  action Ask(from: Ref<Client>, n: 0..2 check 0..1)
  on Ask(from, n) {
    require served < 2 else reject "full"
    served' = served + 1
    last' = from
    send from <- Answer()
  }
}
`;

const WIRED = 'server: Server clients[2]: Client { server: server } inputs { clients[*].Go } bounds { transit 2 }';

async function check(body, machines = MACHINES, options = {}) {
  const { diagnostics, checked, verdict } = await checkSource(`${machines} configuration system { ${body} }`, options);
  const own = diagnostics.filter(({ machine }) => machine === undefined || machine === 'net.system');
  return {
    verdict,
    diagnostics: own,
    codes: own.map(({ code }) => code),
    system: checked.find(({ kind }) => kind === 'configuration'),
  };
}

it('counts states, steps and offers exactly', async () => {
  // Each client is idle, asking, being answered or done; with both answered, either may have been last.
  const { system, codes } = await check(WIRED);
  expect([codes, system.states, system.transitions, system.validated]).toEqual([[], 20, 28, 60]);
});

describe('a property', () => {
  it.each([
    ['count(clients[*] is Done) <= server.served', true],
    ['count(clients[*] is Waiting | Done) <= server.served', false],
    ['sum(clients[*].ask) == 2 && all(clients[*].server == server)', true],
    ['any(clients[*] == server.last) == (server.served > 0)', true],
    ['server.last != clients[1]', false],
    ['all(count(clients[*].stage == Done) <= 2 && clients[*].ask == 1)', true],
    ['server.served >= init(server.served) && init(all(clients[*] is Idle))', true],
    ['server.served == init(server.served)', false],
    ['forall i in clients: clients[i] is Stage.Done implies server.served > 0', true],
    ['exists i in clients: clients[i].stage is Idle', false],
    ['(count server in clients: clients[server] is Done) <= 2', true],
    ['[for i in clients: clients[i].stage] != [Done, Done]', false],
  ])('%s is %s', async (condition, holds) => {
    expect((await check(`${WIRED} invariant p: ${condition}`)).codes).toEqual(holds ? [] : ['PL5401']);
  });

  it.each([
    ['invariant p: server.served > 2 implies false', ['PL3902']],
    ['reachable p: all(clients[*] is Done)', []],
    ['reachable p: clients[0] is Done && server.served == 0', ['PL3004']],
    ['liveness p: clients[0] is Waiting leads to clients[0] is Done', []],
    ['liveness p: eventually clients[0] is Done', ['PL3301']],
    ['liveness p: eventually all(clients[*] is Done) under fair { clients[0].Go }', ['PL3301']],
    ['liveness p: forall i in clients: eventually clients[i] is Done under fair { clients[*].Go }', []],
  ])('%s gives %j', async (property, codes) => {
    expect((await check(`${WIRED} ${property}`)).codes).toEqual(codes);
  });
});

it.each([
  ['PL5404', 'clients[1]: Client inputs { clients[0].Go } bounds { transit 1 }', ['PL5402']],
  ['PL5408', WIRED.replace('server: server', 'server: server, ask: 2'), ['PL5402']],
  ['PL3102', WIRED.replace('server: server', 'server: server, ask: 3'), []],
  ['PL5301', WIRED.replace('transit 2', 'transit 1'), []],
  ['PL5402', WIRED.replace('[2]', '[3]').replace('transit 2', 'transit 3'), []],
])('%s is found', async (code, body, others) => {
  expect((await check(body)).codes.sort()).toEqual([code, ...others].sort());
});

it('a witness says who took each step, and which step sent each message', async () => {
  const [{ witness }] = (await check(`${WIRED} invariant p: !(clients[1] is Done)`)).diagnostics;
  expect(witness.steps).toMatchObject([
    { instance: 'clients[1]', action: 'Go', intents: [{ to: 'server', data: { from: 'clients[1]', n: 1 } }] },
    { instance: 'server', sentAt: 0, text: { offer: 'server <- Ask(from: clients[1], n: 1)' } },
    {
      sentAt: 1,
      state: { server: { served: 1, last: 'clients[1]' }, clients: [{ stage: 'Idle' }, { stage: 'Done' }] },
    },
  ]);
});

const pair = (items, fields = 'n: 0..1 = 0') =>
  `module net opaque Token claims Staff { id: Principal } service machine M { state { ${fields}, peer: Ref<M> = none, token: Token = none } ${items} }`;
const PAIR = 'a: M { peer: b } b: M { peer: self } inputs { a.Go } bounds { transit 1 }';
const GO = (more) => `action Go() on Go { require n == 0 else reject "done" n' = 1 ${more} }`;

it.each([
  [
    'a message has no claims',
    `${GO('send peer <- Set()')} action Set() on Set by who: Staff { n' = 1 }`,
    'invariant p: b.n == 0',
    [],
  ],
  [
    '`none` is outside the domain of an opaque parameter',
    `${GO('send peer <- Put(t: token)')} action Put(t: Token)`,
    '',
    ['PL5408'],
  ],
  [
    'a timer action must be an input',
    `${GO('after 1s -> Ring() as t')} action Ring() on Ring { n' = 0 }`,
    '',
    ['PL3904'],
  ],
  ['and may be', `${GO('after 1s -> Ring() as t')} action Ring() on Ring { n' = 0 }`, 'inputs { a.Ring }', []],
  [
    'a completion must be an input of that very instance',
    `${GO('emit e()')} action Ok() on Ok { n' = 0 } effect e() { labels { exec } ok -> Ok() }`,
    'inputs { b.Ok }',
    ['PL3904'],
  ],
  [
    'an input takes every instance for a Ref',
    `action Go(to: Ref<M>) on Go { peer' = to }`,
    'reachable p: a.peer == a reachable q: a.peer == none invariant r: b.peer == b',
    [],
  ],
])('%s', async (_, items, more, codes) => {
  expect((await check(`${PAIR} ${more}`, pair(items))).codes).toEqual(codes);
});

it.each([
  ['a: Nobody bounds { transit 1 }', 'PL1001'],
  ['a: Server a: Server bounds { transit 1 }', 'PL1002'],
  ['self: Server bounds { transit 1 }', 'PL1002'],
  ['a[0]: Server bounds { transit 1 }', 'PL1201'],
  ['bounds { transit 1 }', 'PL1201'],
  ['a[5000]: Server bounds { transit 1 }', 'PL0902'],
  ['a: Server bounds { transit 5000 }', 'PL0902'],
  ['a: Server', 'PL5303'],
  [`${WIRED} bounds { transit 1 }`, 'PL1002'],
  ['a: Server { nothing: 1 } bounds { transit 1 }', 'PL1001'],
  ['a: Server { served: 3 } bounds { transit 1 }', 'PL1201'],
  ['a: Client { ask: 7 } bounds { transit 1 }', 'PL1201'],
  ['a: Client { server: a } bounds { transit 1 }', 'PL1201'],
  ['a: Server b: Server { served: a.served } bounds { transit 1 }', 'PL1001'],
  [`${WIRED} inputs { clients.Go }`, 'PL1201'],
  [`${WIRED} inputs { clients[2].Go }`, 'PL1201'],
  [`${WIRED} inputs { server[*].Ask }`, 'PL1201'],
  [`${WIRED} inputs { server.Go }`, 'PL1001'],
  [`${WIRED} invariant p: clients[*].ask == 1`, 'PL5403'],
  [`${WIRED} more[2]: Client invariant p: all(clients[*].ask == more[*].ask)`, 'PL5403'],
  [`${WIRED} invariant p: all(server.served == 0)`, 'PL1201'],
  [`${WIRED} invariant p: clients.ask == 1`, 'PL1201'],
  [`${WIRED} invariant p: clients[2].ask == 1`, 'PL1201'],
  [`${WIRED} invariant p: server.sreved == 1`, 'PL1001'],
  [`${WIRED} invariant p: server is Done`, 'PL1001'],
  [`${WIRED} invariant p: served == 0`, 'PL1001'],
  [`${WIRED} invariant p: server.last == self`, 'PL1001'],
  [`${WIRED} step property p: true`, 'PL0001'],
  [`${WIRED} liveness p: eventually true under fair { Go }`, 'PL1001'],
  [`${WIRED} liveness p: eventually true under fair { server.Ask }`, 'PL1001'],
])('%s is refused with %s', async (body, code) => {
  expect(await check(body)).toMatchObject({ verdict: 'REFUSED', codes: [code], system: undefined });
});

it('there are enough stand-ins for every instance to hold another', async () => {
  const machines = pair("action Put(t: Token) on Put { token' = t }");
  const apart = 'forall i in g: g[i].token != none && count(g[*].token == g[i].token) == 1';
  const { codes, system } = await check(
    `g[3]: M inputs { g[*].Put } bounds { transit 0 } reachable p: ${apart}`,
    machines,
  );
  expect([codes, system.states]).toEqual([[], 5 ** 3]);
});

it('a constructor of two fields is ambiguous', async () => {
  const machines = `${pair('', 'x: E = A, y: E = B')} enum E { A, B }`;
  expect((await check('m: M bounds { transit 0 } invariant p: m is A', machines)).codes).toEqual(['PL1005']);
});

it('a limit is never CLEAN', async () => {
  const { codes, system } = await check(WIRED, MACHINES, { maxStates: 15 });
  expect([codes, system.complete]).toEqual([['PL3903'], false]);
});

it('a proof says which inputs it takes to be offered again', async () => {
  const { system } = await check(`${WIRED} liveness p: eventually server.served == 2 under fair { clients[*].Go }`);
  expect(system.restsOn).toMatchObject([{ kind: 'fairness', subject: 'clients[*].Go' }]);
});
