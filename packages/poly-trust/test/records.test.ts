import { createPublicKey, verify } from 'node:crypto';
import { newPrivateKey, RECORD_TYPES, signerOf, signRecord, verifyRecord, withDevKey } from '@poly-lang/trust';
import { describe, expect, it } from 'vitest';
import { adding, alice, bob, bot, change, TEAM } from './people.ts';

const BODY = { intent: 'a1', cents: 40 };
const dev = signerOf('dev', 'person', newPrivateKey());

describe.each(RECORD_TYPES)('a record of the type %s', (type) => {
  const signed = (signer, project = 'shop') => signRecord(signer, type, project, BODY);
  const judge = (envelope, keyrings = TEAM.keyrings) => verifyRecord(envelope, { type, project: 'shop', keyrings });

  it('is good when a person signs it', () => {
    expect(judge(signed(bob))).toEqual({ signer: TEAM.keyrings.find(bob.id), body: BODY });
  });

  it("is refused from an agent's key, whatever the key says that it is", () => {
    expect(() => signed(bot)).toThrow("The key bot is an agent's");
    expect(() => judge(signed({ ...bot, kind: 'person', name: 'alice' }))).toThrow("The key bot is an agent's");
    expect(() => judge(signed({ ...alice, privateKey: bot.privateKey }))).toThrow('was changed after alice signed it');
    const asDev = withDevKey(TEAM.keyrings, createPublicKey(bot.privateKey));
    expect(() => judge(signed({ ...bot, kind: 'person' }), asDev)).toThrow("The key bot is an agent's");
  });

  it('counts from a development key only under `dev`, even if that key is in a keyring', () => {
    expect(judge(signed(dev), withDevKey(TEAM.keyrings, createPublicKey(dev.privateKey))).signer.dev).toBe(true);
    expect(() => judge(signed(dev))).toThrow('counts only with `--dev`');
    const slippedIn = change(TEAM, alice, adding({ ...dev, name: 'carol' }));
    expect(() => judge(signed(dev), slippedIn.keyrings)).toThrow('counts only with `--dev`');
  });

  it('is refused from a revoked or unknown key', () => {
    const { keyrings } = change(TEAM, alice, { change: 'revoke', id: bob.id });
    expect(() => judge(signed(bob), keyrings)).toThrow('whose key is revoked');
    expect(() => judge(signed(signerOf('bob', 'person', newPrivateKey())))).toThrow('not in the keyrings');
  });

  it('does not work for another project, or as another type', () => {
    expect(() => judge(signed(alice, 'bank'))).toThrow('is for the project "bank"');
    for (const other of RECORD_TYPES.filter((each) => each !== type)) {
      const envelope = signRecord(alice, other, 'shop', BODY);
      expect(() => judge(envelope)).toThrow(`This is no ${type}`);
      expect(() => judge({ ...envelope, payloadType: signed(alice).payloadType })).toThrow(/was changed|damaged/);
    }
  });
});

const asApproval = (envelope) => verifyRecord(envelope, { type: 'approval', project: 'shop', keyrings: TEAM.keyrings });

it('no character of an envelope can be changed', () => {
  const envelope = signRecord(alice, 'approval', 'shop', BODY);
  const [signature] = envelope.signatures;
  const changes = (text) =>
    [...text].map((unit, at) => text.slice(0, at) + (unit === 'A' ? 'B' : 'A') + text.slice(at + 1));
  const forged = [
    ...changes(envelope.payload).map((payload) => ({ ...envelope, payload })),
    ...changes(signature.sig).map((sig) => ({ ...envelope, signatures: [{ ...signature, sig }] })),
    { ...envelope, payload: `${envelope.payload}\n` },
    { ...envelope, signatures: [] },
    { ...envelope, signatures: [signature, signature] },
    ...[null, 3, 'text', [], {}],
  ];
  for (const each of forged) expect(() => asApproval(each)).toThrow(expect.objectContaining({ name: 'Failure' }));
});

it("the signature is over DSSE's encoding of the type and the payload", () => {
  const { payloadType, payload, signatures } = signRecord(alice, 'approval', 'é', {});
  const text = '{"body":{},"format":1,"project":"é","signedBy":"alice"}';
  expect([payloadType, Buffer.from(payload, 'base64').toString()]).toEqual([
    'application/vnd.poly.approval+json',
    text,
  ]);
  const encoded = Buffer.from(`DSSEv1 34 application/vnd.poly.approval+json 56 ${text}`);
  expect(verify(null, encoded, alice.privateKey, Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
});
