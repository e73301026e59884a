import { generateKeyPairSync } from 'node:crypto';
import { admit, build, load } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { edit, poly, project, STOCK, startAsAlice, statementOf, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

const TOWN = `module town use shop
  service machine Buyer { state { from: Ref<shop.Stock> = none, done: bool = false } action Buy()
    on Buy { require !done && from != none else reject "no" done' = true send from <- Take() } }
  configuration day { stock: shop.Stock buyer: Buyer { from: stock } inputs { buyer.Buy } bounds { transit 1 } }`;

const INPUTS = ['town.Buyer.Buy'];

it.each([
  [{}, /also lets them dispatch shop\.Stock\.Take$/],
  [{ person: INPUTS, host: INPUTS, agent: ['shop.Stock.*'] }, /also lets them dispatch shop\.Stock\.Take$/],
  [{ person: INPUTS, host: INPUTS }, /wired like it$/],
])('the certificate names what the callers %j may dispatch besides the inputs', async (callers, message) => {
  const root = project(STOCK, { callers }, { 'town.poly': TOWN });
  await admit(root, { dev: true });
  expect(statementOf(root).predicate.assumptions.find(({ kind }) => kind === 'wiring').message).toMatch(message);
});

it.each(['caller', 'effect:orders.ship'])("the runtime's own source %s cannot be listed", async (name) => {
  const root = project(STOCK, { sources: { [name]: { trusted: true, keys: ['alice'] } } });
  await expect(build(root)).rejects.toThrow("is the runtime's own name");
});

const EC = generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey.export({ format: 'jwk' });
const withKeys = (keys) => project(STOCK, { issuers: { idp: { audience: 'a', caller: 'person', keys } } });

it.each([
  ['cut short', { ...EC, y: EC.y.slice(0, 20) }],
  ['without a part', { kty: 'RSA', n: 'abc' }],
  ['too small', generateKeyPairSync('rsa', { modulusLength: 1024 }).publicKey.export({ format: 'jwk' })],
])("an issuer's key that is %s is refused before anything runs", async (_, key) => {
  await expect(build(withKeys([EC, key]))).rejects.toThrow('issuers.idp.keys[1] is no whole');
});

it('instances from trying things out can be listed and shown once a person has admitted the program', async () => {
  const root = project(STOCK);
  await admit(root, { dev: true });
  const rt = await load(root, { dev: true, worker: false });
  await rt.dispatch((await rt.create('shop.Stock', { key: 'old' })).id, 'Take');
  await rt.close();
  await startAsAlice();
  edit(root, 'main.poly', 'UNUSED = 1', 'UNUSED = 2');
  await admit(root);

  const run = (...args) => poly(args, { cwd: root });
  expect((await run('ls')).stdout).toMatch(/old .* \(its build is not trusted\)/);
  expect((await run('show', 'Stock/old')).stdout).toMatch(
    /can take no step\..*development key.*left +2.*orders\.ship\(order: 3\)/s,
  );
  expect((await run('create', 'Stock/old')).stdout).toContain('has an instance already');
  expect((await run('send', 'Stock/old', 'Take')).stderr).toContain('cannot be used');
});
