// The number that each stored file gives for its format.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { copy, filesUnder } from '../../tools/files.ts';
import { folderWith } from '../cli.ts';

const text = (path) => readFileSync(path, 'utf8');
const json = (path) => JSON.parse(text(path));
const plain = (path) => json(path).format;
const payloadOf = ({ payload }) => JSON.parse(Buffer.from(payload, 'base64'));

/** From a copy, since opening may write. */
async function storeFormat(path) {
  const store = join(folderWith({}), 'store.db');
  copy(path, store);
  const database = await openDatabase('.', store);
  const [{ format }] = await database.reader.all('SELECT format FROM poly_store');
  await database.close();
  return format;
}

/** By the names in docs/promises.md. */
const FORMATS = {
  store: [/store\.db$/, storeFormat],
  'poly.json': [/poly\.json$/, plain],
  build: [/manifest\.json$/, plain],
  certificate: [/\.cert$/, (path) => payloadOf(json(path)).predicate.format],
  acceptances: [/poly\.accepted$/, plain],
  'signed record': [/mandate\.json$/, (path) => payloadOf(json(path)).format],
  keyrings: [/keyrings\.json$/, plain],
  key: [/keys\/\w+\.key$/, plain],
  anchor: [/anchor-.*\.json$/, (path) => json(path).statement.format],
  'ledger export': [/ledger\.jsonl$/, (path) => JSON.parse(text(path).split('\n')[0]).format],
  'saved run': [/run\.json$/, (path) => Number(plain(path).split('/')[1])],
  'mined rules': [/rules\.json$/, (path) => json(path).version],
  'engine record': [/engine\.json$/, plain],
  "drafter's pin": [/drafter\.json$/, plain],
  "drafter's profile": [/profile\.json$/, plain],
  'audit settings': [/pins\/audit\.json$/, plain],
  'audit baseline': [/audit-baseline\.json$/, plain],
};

/** As `store 2`. Throws if the folder lacks a file of some format. */
export async function formatsIn(folder) {
  const [files, found] = [filesUnder(folder), []];
  for (const [name, [pattern, read]] of Object.entries(FORMATS)) {
    const file = files.find((each) => pattern.test(each));
    if (!file) throw new Error(`${folder} has no ${name}`);
    found.push(`${name} ${await read(join(folder, file))}`);
  }
  return found;
}
