// The gate's desk, admitted by alice, with real keys in a configuration of its own.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { admit, load } from '@poly-lang/api';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { addKey } from '../../packages/poly-api/src/admission/keys.ts';
import { startAsAlice } from '../admission/projects.ts';
import { folderWith, POLY } from '../cli.ts';
import { deskFiles, policyOf } from '../gate/desk.ts';
import { until } from '../serve/project.ts';

export const LARGE = policyOf(`
  obligation large "A person looks at more than 100." rule { require effect.payload.amount <= 100 else escalate }
  obligation wires "No wire is over 5000." rule {
    when effect.payload.rail == Wire require effect.payload.amount <= 5000 else deny
  }`);

/** For a whole file, since a passphrase is slow on purpose. Gives what opens a copy of the project. */
export function withOffice() {
  let home = '';
  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'poly office '));
    for (const name of Object.keys(process.env).filter((each) => each.startsWith('POLY_'))) vi.stubEnv(name, undefined);
    vi.stubEnv('XDG_CONFIG_HOME', join(home, 'config'));
    await startAsAlice();
    for (const name of ['helper', 'junior']) await addKey({ name, kind: 'agent' });
    const files = deskFiles({ exhausted: 'escalate', policy: LARGE });
    mkdirSync(join(home, 'desk'));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(home, 'desk', name), text);
    expect(await admit(join(home, 'desk'))).toMatchObject({ admitted: true });
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });

  return (store) => {
    const dir = folderWith({});
    cpSync(join(home, 'desk'), dir, { recursive: true });

    /** `words` has no space inside a word. */
    const poly = (words, env = {}) =>
      new Promise((resolve) => {
        const options = { cwd: dir, env: { ...process.env, POLY_STORE: store, ...env } };
        const child = execFile(process.execPath, [POLY, ...words.split(' ')], options, (_, stdout, stderr) =>
          resolve({ status: child.exitCode, stdout, stderr }),
        );
      });

    async function start() {
      const rt = await load(dir, { store, onNotice() {} });
      onTestFinished(() => rt.close({ graceMs: 0 }));
      rt.handle('bank.pay', async () => null);
      const rests = (intent) =>
        until(async () => {
          const why = await rt.why(intent);
          expect(['escalated', 'completed']).toContain(why.status);
          return why;
        });
      async function ask(amount, by = rt, reader = 'ann') {
        const { id } = await rt.create('desk.Desk');
        const to = await rt.put('account', { source: 'crm' });
        await by.dispatch(id, 'Ask', { amount, rail: 'Card', to, note: null, reader });
        return rests((await rt.ledger(id))[1].intents[0].id);
      }
      return { rt, ask, rests };
    }
    return { dir, poly, start };
  };
}

/** As `ok`, or the reason of the gate's last word. */
export const fateOf = ({ outcome, history }) =>
  outcome === 'ok' ? outcome : history.findLast(({ reason }) => reason).reason;

export const NO_PASSPHRASE = { POLY_PASSPHRASE: undefined };
