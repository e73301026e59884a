// People and agents at the terminal, beside a running program.
import { admit } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { PASSPHRASE, poly, project, startAsAlice, withOwnConfiguration } from '../admission/projects.ts';
import { eventually, loaded } from './shop.ts';

withOwnConfiguration();

const DOOR = `module shop
enum Role { Guest, Boss }
claims Staff { id: Principal, role: Role }
service machine Door {
  state { open: bool = false }
  action Turn()
  action Force()
  on Turn { open' = !open }
  on Force by who: Staff { require who.role == Boss else reject "no" open' = true }
}`;

async function door() {
  await startAsAlice();
  const cwd = project(DOOR);
  expect(await admit(cwd)).toMatchObject({ admitted: true });
  const run = (...args) => poly(args, { cwd, env: { POLY_NEW_PASSPHRASE: PASSPHRASE } });
  return { cwd, run, rt: await loaded(cwd, { dev: false }) };
}

it('revoking the key that admitted a build stops it, until a person admits it again', async () => {
  const { cwd, run, rt } = await door();
  const { id } = await rt.create('shop.Door');
  const turn = () =>
    rt.dispatch(id, 'Turn').then(
      ({ stepKind }) => stepKind,
      ({ message }) => message,
    );
  expect([run('keys', 'add', 'bob').status, run('keys', 'revoke', 'alice', '--key', 'bob').status]).toEqual([0, 0]);
  await eventually(turn).toMatch(/may no longer run.*alice, whose key is revoked/);
  await expect(rt.create('shop.Door')).rejects.toThrow('may no longer run');
  await admit(cwd, { key: 'bob' });
  await loaded(cwd, { dev: false });
  expect(await turn()).toBe('accepted');
});

it("a missing claim is told how to set it, the ledger knows MACHINE/KEY, and an agent's key erases nothing", async () => {
  const { run, rt } = await door();
  expect(run('send', 'Door/front', 'Force').stdout).toContain('`poly keys claims alice --claim role=VALUE`');
  expect(run('ledger', 'show', 'Door/front').stdout).toContain('claims-unverified');
  expect(run('ledger', 'show', 'Door/back').stderr).toContain('There is no instance Door/back');
  const body = await rt.put('an address');
  run('keys', 'add', 'bot', '--agent');
  expect(run('ledger', 'erase', body, '--key', 'bot')).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("an agent's"),
  });
  expect(await rt.read(body)).toBeDefined();
});
