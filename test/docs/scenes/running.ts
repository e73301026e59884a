// The pages about admitting, running and operating a program from the terminal. No effect leaves the machine.
import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { REFUND, STOCK, settings } from '../../admission/projects.ts';

const DESK = { 'refund.poly': REFUND, 'poly.json': settings({ effects: { 'payments.refund': { host: true } } }) };

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

const MCP_HELLO = `${JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
})}\n`;

export const RUNNING = {
  'docs/admission.md': {
    async play(page) {
      page.install();
      await page.type('poly new desk --seed refund');
      expect(await page.toEnd()).toMatch(/admitted by alice.*K17.*VERIFIED {2}6 files as admitted, and a fresh build/s);
      expect(statSync(await page.sh('echo "$XDG_CONFIG_HOME"/poly/keys/alice*')).mode & 0o777).toBe(0o600);

      page.write('desk/stock.poly', STOCK);
      await page.sh('cd desk');
      await page.type(`
        poly init
        poly build
        poly accept
        poly admit
        poly verify
        poly verify --rebuild`);
      page.write('stock.poly', STOCK.replace(/invariant bounded.*/, ''));
      await page.sh('cd ..');
      expect(await page.sh('poly verify desk', 1)).toContain('NOT VERIFIED');
      expect(await page.sh('poly admit desk', 1)).toContain(': poly accept desk gone:shop.Stock.bounded --reason');
      await page.type('poly accept desk gone:shop.Stock.bounded --reason "the warehouse checks this"');
      const again = await page.sh(`poly accept desk gone:shop.Stock.bounded --reason $'moved\\e[2J'`);
      expect(again).toContain('alice: moved\\u001b[2J');
      expect(JSON.parse(await page.sh('poly admit desk --json')).admitted).toBe(true);

      page.words['ed25519:…'] = /ed25519:\S+/.exec(await page.type('poly keys new bob'))[0];
      await page.type(`
        poly keys add bob --public ed25519:… --claim role=Manager
        poly keys claims bob --claim role=Agent
        poly keys revoke bob`);
      expect(await page.type('poly keys list')).toMatch(/bob.*revoked/);

      await page.sh('mkdir trial && cd trial');
      page.write('desk/refund.poly', REFUND);
      await page.type('poly admit desk --dev');
      expect(await page.node(page.example('js'), 'console.log(admitted, verdict, verified);')).toBe('true CLEAN true');
    },
  },

  'docs/runtime.md': {
    async play(page) {
      page.install();
      await page.toEnd();
      expect(await page.node(page.example('js'))).toBe('rejected taken');
    },
  },

  'docs/serving.md': {
    needs: ['curl'],
    async play(page) {
      expect(JSON.parse(await page.toEnd())).toEqual(JSON.parse(page.example('json')));
      await page.type(`
        export POLY_TOKEN=$(npx --no poly token --dev)
        poly accept --dev`);
    },
  },

  'docs/console.md': {
    // A test's server listens on loopback.
    setUp: { files: DESK, words: { '0.0.0.0': '127.0.0.1' }, servers: ['poly run'] },
    async play(page) {
      await page.initAsAlice();
      await page.sh('poly admit');
      const { consoleFile } = JSON.parse((await page.toEnd()).match(/.*"listening".*/)[0]);
      expect(page.read(consoleFile)).toMatch(/^https:\/\/poly\.example\.com\/console\/#code=/);
    },
  },

  'docs/agents.md': {
    setUp: { files: { 'refund.poly': REFUND }, input: { mcp: MCP_HELLO } },
    async play(page) {
      page.write('poly.json', page.example('json'));
      await page.initAsAlice();
      await page.toEnd();
      expect(await page.type('poly mcp')).toContain('"serverInfo"');
      expect(await page.type('npx --no poly run --mcp --key bot')).toContain('"serverInfo"');
      await page.type('poly keys revoke bot');
    },
  },

  'docs/ledger.md': {
    setUp: { files: { ...inFolder('desk', DESK), 'next/refund.poly': REFUND }, repeated: ['poly ledger verify'] },
    async play(page) {
      await page.sh('cd desk');
      await page.initAsAlice();
      await page.sh('poly admit && poly send Desk/main Ask order=A-1 cents=25000');
      await page.type('poly run &');
      expect(await page.type('poly ledger verify')).toContain('CLEAN');
      expect(await page.toEnd()).toContain('CLEAN');
    },
  },

  'docs/operating.md': {
    needs: ['sqlite3'],
    setUp: {
      files: inFolder('desk', DESK),
      repeated: ['poly reconcile'],
      words: { FILE: '../recovery.key', TEXT: '"a bad night"', '2031-01-31T17:00Z': '2026-01-31T17:00Z' },
    },
    async play(page) {
      await page.sh('cd desk');
      await page.initAsAlice('--recovery ../recovery.key');
      await page.sh('poly admit && poly create Desk/main');
      await page.type('poly run &');
      await page.type('poly pause');
      expect(await page.type('poly ls --attention')).toContain('poly resume');
      await page.type(`
        poly resume
        poly reconcile
        poly ls
        poly upgrade
        poly keys revoke alice --since 2031-01-31T17:00Z --key FILE
        poly keys add alice --key FILE
        poly admit`);
      await page.sh('cd .poly');
      await page.type('sqlite3 store.db ".backup copy.db"');
      expect(await page.sh('cd .. && poly ls --store .poly/copy.db')).toContain('main');
    },
  },
};
