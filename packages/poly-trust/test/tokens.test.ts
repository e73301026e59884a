import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { SignJWT, UnsecuredJWT } from 'jose';
import { expect, it } from 'vitest';
import { keyringsOf, newPrivateKey, signerOf, signRecord, verifyRecord, withDevKey } from '../src/index.ts';
import { createAuthenticator, signToken } from '../src/tokens.ts';

const NOW = 1_800_000_000_000;
const [SOON, MINUTE_MS] = [NOW + 60_000, 60_000];
const [ada, bot, dev, stranger] = ['ada', 'bot', 'dev', 'eve'].map((name) => signerOf(name, 'person', newPrivateKey()));

const entry = ({ id, name, privateKey }, rest = {}) => ({
  ...{ id, name, kind: 'person', publicKey: createPublicKey(privateKey), claims: {}, revoked: false, dev: false },
  ...rest,
});
const KEYRINGS = keyringsOf([
  entry(ada, { claims: { role: 'Manager' } }),
  entry(bot, { kind: 'agent', claims: { id: 'b-7' } }),
]);

const ISSUER = 'https://login.example.com';
const [older, newer, unlisted] = [1, 2, 3].map(() => generateKeyPairSync('ec', { namedCurve: 'P-256' }));
const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const keys = [older, newer, rsa].map(({ publicKey }) => publicKey.export({ format: 'jwk' }));
const ISSUERS = [{ issuer: ISSUER, audience: 'desk', caller: 'agent', keys }];
const CLAIMS = { iss: ISSUER, aud: 'desk', sub: 'ada', exp: SOON / 1000 };

const judge = async (token, keyrings = KEYRINGS) =>
  createAuthenticator({ project: 'shop', issuers: ISSUERS, keyrings: () => keyrings })(await token, NOW);
const issued = (claims, key = newer.privateKey, header = { alg: 'ES256' }) =>
  new SignJWT({ ...CLAIMS, ...claims }).setProtectedHeader(header).sign(key);
const own = (signer, claims, kid = signer.id) =>
  new SignJWT({ aud: 'urn:poly-lang:project:shop', exp: SOON / 1000, ...claims })
    .setProtectedHeader({ alg: 'EdDSA', typ: 'poly-caller+jwt', kid })
    .sign(signer.privateKey);

it("a key's kind, name and claims are its entry's, whatever its token says", async () => {
  expect(await judge(signToken(ada, 'shop', SOON))).toEqual({
    kind: 'person',
    name: 'ada',
    issuer: null,
    claims: { id: 'ada', role: 'Manager' },
  });
  expect(await judge(own(bot, { sub: 'ada', id: 'ada', kind: 'person', role: 'Manager' }))).toEqual({
    kind: 'agent',
    name: 'bot',
    issuer: null,
    claims: { id: 'b-7' },
  });
});

it("an issuer's subject has its token's claims, and a name that no key can have", async () => {
  for (const token of [issued({}), issued({}, older.privateKey), issued({}, rsa.privateKey, { alg: 'RS256' })]) {
    expect(await judge(token)).toEqual({
      kind: 'agent',
      name: `${ISSUER}#ada`,
      issuer: ISSUER,
      claims: { id: 'ada', ...CLAIMS },
    });
  }
  expect((await judge(issued({ id: 'u-1', role: 'Agent' }))).claims).toMatchObject({ id: 'u-1', role: 'Agent' });
});

const publicPem = Buffer.from(rsa.publicKey.export({ format: 'pem', type: 'spki' }));

it.each([
  ['no JWT', () => 'a.b.c', 'not a JWT'],
  ['expired', () => signToken(ada, 'shop', NOW), 'expired'],
  ['long-lived', () => signToken(ada, 'shop', NOW + 62 * MINUTE_MS), 'at most 1h'],
  ['endless', () => own(ada, { exp: undefined }), '`exp` is missing'],
  ["another project's", () => signToken(ada, 'bank', SOON), 'another project'],
  ["a stranger's", () => signToken(stranger, 'shop', SOON), 'not in the keyrings'],
  ["signed in another key's name", () => own(bot, {}, ada.id), 'signature'],
  ["a development key's", () => signToken(dev, 'shop', SOON), 'only with `--dev`'],
  ["an unlisted issuer's", () => issued({ iss: 'https://other.example.com' }), 'does not list'],
  ["an unlisted key's", () => issued({}, unlisted.privateKey), 'signature'],
  ["a keyring's key as an issuer", () => issued({}, ada.privateKey, { alg: 'EdDSA', kid: ada.id }), 'signature'],
  ['unsigned', () => new UnsecuredJWT(CLAIMS).encode(), 'signature'],
  ['signed with the public key as a secret', () => issued({}, publicPem, { alg: 'HS256' }), 'signature'],
  ["another audience's", () => issued({ aud: 'mail' }), 'audience'],
  ["an issuer's, expired", () => issued({ exp: (NOW - MINUTE_MS) / 1000 }), 'expired'],
  ["an issuer's, endless", () => issued({ exp: undefined }), '`exp` is missing'],
  ["an issuer's, early", () => issued({ nbf: SOON / 1000 }), 'not valid yet'],
  ["nobody's", () => issued({ sub: undefined }), '`sub`'],
])('a token that is %s is refused', async (_, token, reason) => {
  expect(await judge(token())).toEqual({ refused: expect.stringContaining(reason) });
});

it('the keyrings are asked at each use', async () => {
  let keyrings = KEYRINGS;
  const authenticate = createAuthenticator({ project: 'shop', issuers: [], keyrings: () => keyrings });
  const token = await signToken(ada, 'shop', SOON);
  expect(await authenticate(token, NOW)).toMatchObject({ name: 'ada' });
  keyrings = keyringsOf([entry(ada, { revoked: true })]);
  expect(await authenticate(token, NOW)).toEqual({ refused: expect.stringContaining('revoked') });
});

it('a development key counts only as one', async () => {
  const token = signToken(dev, 'shop', SOON);
  expect(await judge(token, withDevKey(KEYRINGS, createPublicKey(dev.privateKey)))).toMatchObject({ name: 'dev' });
  expect(await judge(token, keyringsOf([entry(dev, { name: 'slipped' })]))).toHaveProperty('refused');
});

it("a token's signature makes no record, and a record's makes no token", async () => {
  const [header, payload, signature] = (await signToken(ada, 'shop', SOON)).split('.');
  const record = signRecord(ada, 'approval', 'shop', {});
  const expected = { type: 'approval', project: 'shop', keyrings: KEYRINGS };
  const signatures = [{ keyid: ada.id, sig: Buffer.from(signature, 'base64url').toString('base64') }];
  expect(verifyRecord(record, expected).signer.name).toBe('ada');
  for (const bytes of [record.payload, btoa(`${header}.${payload}`)])
    expect(() => verifyRecord({ ...record, payload: bytes, signatures }, expected)).toThrow(/changed|damaged/);
  const inUrl = (base64) => Buffer.from(base64, 'base64').toString('base64url');
  for (const middle of [payload, inUrl(record.payload)])
    expect(await judge(`${header}.${middle}.${inUrl(record.signatures[0].sig)}`)).toHaveProperty('refused');
});
