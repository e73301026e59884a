import { build, verify } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { goodAcceptances, readAcceptances } from '../../packages/poly-api/src/admission/acceptances.ts';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { poly, withOwnConfiguration } from '../admission/projects.ts';
import { PASSPHRASE, RELEASES, thawed } from './fixtures.ts';

withOwnConfiguration();

function json(cwd, words, env = {}) {
  const { status, stdout } = poly([...words.split(' '), '--json'], { cwd, env });
  return { status, ...JSON.parse(stdout) };
}

describe.each(RELEASES)('of %s', (release) => {
  it('the certificate verifies with its build, and the program and its poly.json build again', async () => {
    const { at } = thawed(release);
    expect(await verify(at('project'))).toMatchObject({ verified: true, problems: [] });
    expect(await build(at('project'))).toMatchObject({ verdict: 'CLEAN', built: true });
  });

  it('the acceptance counts, in its own file and in the certificate', async () => {
    const dir = thawed(release).at('project');
    const {
      project,
      keyrings,
      build: { digest },
    } = openProject(dir, {});
    const expected = [{ id: 'gone:shop.Tally.small', accepted: { by: 'alice' } }];
    expect(goodAcceptances(readAcceptances(dir), digest, { project, keyrings: keyrings() })).toMatchObject(expected);
    expect((await verify(dir)).certificate.acceptances).toMatchObject(expected);
  });

  it("the keyrings have each key as it was left, and an agent's key and the recovery key still sign", () => {
    const { at } = thawed(release);
    expect(json(at(), 'keys list').keys).toMatchObject([
      { name: 'alice', kind: 'person', revoked: false },
      { kind: 'person', recovery: true },
      { name: 'helper', kind: 'agent', claims: { role: 'Clerk' } },
      { name: 'junior', kind: 'agent', revoked: false },
      { name: 'former', revoked: true, revokedSince: expect.any(Number) },
    ]);
    expect(json(at('project'), 'token --key helper')).toMatchObject({ status: 0, name: 'helper' });
    const added = json(at(), 'keys add next --agent --key test-only-keys/recovery.json', {
      POLY_PASSPHRASE: PASSPHRASE,
    });
    expect(added).toMatchObject({ status: 0, key: { name: 'next' } });
  });

  it('the mined rules can be judged, and the mined program checks', () => {
    const { at, json: stored } = thawed(release);
    const { rules } = json(at('project'), 'adjudicate --rules ../mined --store ../sqlite/store.db');
    expect(rules.map(({ id }) => id)).toEqual(stored('mined/rules.json').rules.map(({ id }) => id));
    expect(json(at('mined'), 'check mined.poly')).toMatchObject({ verdict: 'CLEAN' });
  });

  it('the export is mined as a log', () => {
    const { at, text } = thawed(release);
    const steps = text('sqlite/ledger.jsonl').match(/^(?=.*"type":"step").*"action":"(Ask|Done|Failed)"/gm).length;
    expect(json(at(), 'mine sqlite/ledger.jsonl --against project/shop.poly --machine Desk')).toMatchObject({
      events: steps,
    });
  });

  it.each(['check.json', 'run.json'])('the witness in %s is replayed', (file) => {
    const { replays } = json(thawed(release).at('witnesses'), `try stock.poly --replay ${file}`);
    expect(replays).toMatchObject([{ outcome: 'broken', breaks: [{ subject: 'never-negative', step: 2 }] }]);
  });

  it("the engine's record makes its copy again, and the audit's settings and baseline cover what they did", () => {
    const { at, text } = thawed(release);
    const env = { npm_config_cache: at('no-cache') };
    expect(json(at('pinned'), 'vendor sync', env)).toMatchObject({ status: 0, engines: [{ name: 'tiny', files: 2 }] });
    expect(text('pinned/vendor/tiny/node_modules/tiny/index.js')).toBe('module.exports = 1;\n');
    const audit = json(at('pinned'), 'pins audit --baseline audit-baseline.json', env);
    expect(audit).toMatchObject({ verdict: 'CLEAN', excepted: [{}], baseline: { known: 1 } });
  });

  it("the drafter's pin is read, and its profile pins again", () => {
    const { at, json: stored } = thawed(release);
    const { format: _, ...pin } = stored('test-only-keys/poly/drafter.json');
    expect(json(at(), 'pins tool drafter').pin).toMatchObject(pin);
    const args = ['pins', 'tool', 'drafter', './drafter', '--profile', './profile.json', '--json'];
    const again = JSON.parse(poly([...args, '--interpreter', process.execPath], { cwd: at('pinned') }).stdout).pin;
    expect(again).toMatchObject({
      program: { sha256: pin.program.sha256 },
      timeoutMs: pin.timeoutMs,
      reply: pin.reply,
    });
  });
});
