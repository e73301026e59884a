import { EMPTY_LOG, keyFileIn, lockKey, newPrivateKey, replayKeyrings, signerOf, unlockKey } from '@poly-lang/trust';
import { expect, it } from 'vitest';
import { adding, alice, bob, bot, change, TEAM } from './people.ts';

const carol = signerOf('carol', 'person', newPrivateKey());
const withoutBob = change(TEAM, alice, { change: 'revoke', id: bob.id });

it('replaying the changes gives the keyrings', () => {
  const log = change(withoutBob, alice, { change: 'claims', id: bot.id, claims: { role: 'Agent' } });
  const { head, keyrings } = replayKeyrings(JSON.parse(JSON.stringify(log.changes)));
  expect(head).toBe(log.head);
  expect(keyrings.keys.map(({ name, kind, revoked, claims }) => [name, kind, revoked, claims])).toEqual([
    ['alice', 'person', false, {}],
    ['bob', 'person', true, {}],
    ['bot', 'agent', false, { role: 'Agent' }],
  ]);
});

it.each([
  ['an agent adds a person', TEAM, { ...bot, kind: 'person' }, adding(carol), "is an agent's"],
  [
    'an agent gives itself claims',
    TEAM,
    { ...bot, kind: 'person' },
    { change: 'claims', id: bot.id, claims: {} },
    "is an agent's",
  ],
  ['an agent starts the keyrings', EMPTY_LOG, { ...bot, kind: 'person' }, adding(bot), "is an agent's"],
  ['a stranger adds herself', TEAM, carol, adding(carol), 'not in the keyrings'],
  ['a revoked person adds someone', withoutBob, bob, adding(carol), 'revoked'],
  [
    "an agent's key joins the people",
    TEAM,
    alice,
    adding({ ...bot, name: 'robert', kind: 'person' }),
    "already the agent bot's",
  ],
  [
    "a person's key joins the agents",
    TEAM,
    alice,
    adding({ ...bob, name: 'bobbot', kind: 'agent' }),
    "already the person bob's",
  ],
  ['a revoked key comes back', withoutBob, alice, adding(bob), 'revoked for good'],
  ['a name is used twice', TEAM, alice, adding({ ...carol, name: 'bot' }), 'a key named bot already'],
  ['a key is named dev', TEAM, alice, adding({ ...carol, name: 'dev' }), 'kept for development keys'],
  ['a name is a path', TEAM, alice, adding({ ...carol, name: '../x' }), 'cannot name a key'],
  ['the last person is revoked', withoutBob, alice, { change: 'revoke', id: alice.id }, 'the last person'],
])('it is refused that %s', (_, log, signer, what, message) => {
  expect(() => change(log, signer, what)).toThrow(message);
});

it('a change cannot be dropped, repeated or moved', () => {
  const [first, second, third] = TEAM.changes;
  for (const changes of [
    [first, third],
    [first, third, second],
    [first, second, second],
    [second, third],
  ])
    expect(() => replayKeyrings(changes)).toThrow(/^Change \d is not good/);
});

it("a person's key opens with its passphrase only, however the accents are typed", () => {
  const file = keyFileIn(JSON.parse(JSON.stringify(lockKey(alice, 'caf\u00e9'))));
  expect(unlockKey(file, 'cafe\u0301').id).toBe(alice.id);
  expect(() => unlockKey(file, 'cafe')).toThrow('not the passphrase');
  expect(() => unlockKey({ ...file, lock: null })).toThrow('damaged');
});
