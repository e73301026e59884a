// `node tools/run.js formats`: freezes a fixture of each format that the built Poly stores, in test/formats/VERSION.
// `--out FOLDER` writes them there for a look, without PostgreSQL's, and records nothing.
import { appendFileSync, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { checksumsOf, copy, readJson, remove, writeFile } from './files.ts';
import { makePins, makeProject, makeRules, makeWitnesses } from './formats/files.ts';
import { liveThrough } from './formats/history.ts';
import { PASSPHRASE } from './formats/product.ts';
import { postgresProgram, startPostgres } from './postgres.ts';
import { run } from './programs.ts';

const FIXTURES = 'test/formats';

function sqliteStore(root: string): Promise<string> {
  const [folder, lost] = [join(root, 'sqlite'), join(root, 'lost.db')];
  function backUp(): string {
    copyFileSync(lost, join(folder, 'store.db'));
    return join(folder, 'store.db');
  }
  return liveThrough({ root, folder, lost, backUp });
}

async function postgresStore(root: string): Promise<void> {
  const server = await startPostgres();
  try {
    const [folder, lost] = [join(root, 'postgres'), server.createDatabase()];
    const store = await liveThrough({ root, folder, lost, backUp: () => server.createDatabase(lost) });
    writeFile(join(folder, 'store.sql'), run(postgresProgram('pg_dump'), ['--no-owner', '--no-privileges', store]));
  } finally {
    await server.stop();
  }
}

async function makeIn(root: string, withPostgres: boolean): Promise<void> {
  for (const name of Object.keys(process.env)) if (name.startsWith('POLY_')) delete process.env[name];
  const keys = join(root, 'test-only-keys');
  Object.assign(process.env, { XDG_CONFIG_HOME: keys, POLY_PASSPHRASE: PASSPHRASE, POLY_NEW_PASSPHRASE: PASSPHRASE });
  writeFile(join(keys, 'README'), `These keys guard nothing, and are public. Their passphrase is: ${PASSPHRASE}\n`);
  await makeProject(root);
  makeRules(root);
  makeWitnesses(root);
  makePins(root);
  await sqliteStore(root);
  if (withPostgres) await postgresStore(root);
  for (const path of ['first', 'project/.poly', 'lost.db', 'sent.jsonl', 'events.csv', 'mined/launches.json'])
    remove(join(root, path));
}

const { out } = parseArgs({ options: { out: { type: 'string' } } }).values;
const { version } = readJson<{ version: string }>('package.json');
const target = out ? resolve(String(process.env.INIT_CWD), out) : join(FIXTURES, version);
if (existsSync(target))
  throw new Error(
    `${target} is there already, and a fixture is never made again. Raise the version, or give a new \`--out\`.`,
  );

if (out) await makeIn(target, false);
else {
  // An anchor and a drafter's pin hold a full path, so it is one that tells nothing of this computer.
  const root = join(tmpdir(), 'format-fixtures');
  mkdirSync(root);
  try {
    await makeIn(root, true);
    copy(root, target);
  } finally {
    remove(root);
  }
  appendFileSync(join(FIXTURES, 'SHA256SUMS'), checksumsOf(target).replace(/ {2}/g, `  ${version}/`));
}
console.log(`Wrote ${target}.`);
