// Anchors on disk. A file is never rewritten: a newer one is made durable, and then the older is removed by its name,
// so workers can share a folder without a lock.
import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Failure, messageOf } from '@poly-lang/core';
import type { RootMark } from '../ledger/roots.ts';
import { isSigned, keyFromText, newKeyText, type RuntimeKey, type Signed, signed } from './runtime-key.ts';

/** How far a worker has seen a store get. */
export interface Anchor {
  readonly format: 1;
  readonly project: string;
  /** The store's id. */
  readonly store: string;
  readonly address: string;
  readonly epoch: string;
  readonly worker: string;
  /** The store's count of this worker's irreversible attempts, from 1 before the first. */
  readonly attempts: number;
  readonly root: RootMark | null;
  readonly at: number;
}

export interface KeptAnchor extends Signed<Anchor> {
  readonly file: string;
}

export interface AnchorPlace {
  readonly key: RuntimeKey;
  read(): Promise<KeptAnchor[]>;
  /** Gives the name of its file, once that is on the disk. */
  write(anchor: Anchor): Promise<string>;
  remove(file: string): Promise<void>;
}

const KEY_FILE = 'runtime.key';
const ANCHOR_FILE = /^anchor-[\da-f-]+\.json$/;

async function sync(path: string, flags: 'r' | 'wx', text?: string): Promise<void> {
  const file = await open(path, flags, 0o600);
  try {
    if (text !== undefined) await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** `place` gives the finished file its name. */
async function writeWhole(folder: string, name: string, text: string, place: typeof rename): Promise<void> {
  const draft = join(folder, `.draft-${randomUUID()}`);
  try {
    await sync(draft, 'wx', text);
    await place(draft, join(folder, name));
  } finally {
    await rm(draft, { force: true });
  }
  // Windows cannot open a folder.
  if (process.platform !== 'win32') await sync(folder, 'r');
}

function parseAnchor(text: string): Signed<Anchor> | undefined {
  try {
    const anchor = JSON.parse(text) as Signed<Anchor>;
    return isSigned('anchor', anchor) ? anchor : undefined;
  } catch {
    return undefined;
  }
}

/** None where there is no such folder. A damaged one is a `Failure`, since it may be the one that shows a restore. */
export async function readAnchors(folder: string, known: readonly KeptAnchor[] = []): Promise<KeptAnchor[]> {
  const ifThere = (error: unknown): undefined => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new Failure(`Cannot read the anchors in ${folder}: ${messageOf(error)}. Make that a readable folder.`);
  };
  const anchors: KeptAnchor[] = [];
  for (const file of ((await readdir(folder).catch(ifThere)) ?? []).filter((name) => ANCHOR_FILE.test(name))) {
    const same = known.find((each) => each.file === file);
    if (same) {
      anchors.push(same);
      continue;
    }
    const text = await readFile(join(folder, file), 'utf8').catch(ifThere);
    // A running worker has replaced it.
    if (text === undefined) return readAnchors(folder, [...known, ...anchors]);
    const anchor = parseAnchor(text);
    if (!anchor) {
      throw new Failure(
        `The anchor ${join(folder, file)} is damaged or was edited. If you are sure that the store was not restored, remove it.`,
      );
    }
    if (anchor.statement.format !== 1)
      throw new Failure(`The anchor ${join(folder, file)} is from a newer Poly. Use that one.`);
    anchors.push({ ...anchor, file });
  }
  return anchors;
}

async function keyIn(folder: string): Promise<RuntimeKey> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const read = async (): Promise<RuntimeKey> => keyFromText(await readFile(join(folder, KEY_FILE), 'utf8'));
  return read().catch(async (error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    // A link fails where the name is taken, so of two workers that start together one makes the key.
    await writeWhole(folder, KEY_FILE, newKeyText(), link).catch((lost: unknown) => {
      if (codeOf(lost) !== 'EEXIST') throw lost;
    });
    return read();
  });
}

export async function openAnchorFolder(folder: string): Promise<AnchorPlace> {
  const key = await keyIn(folder).catch((error: unknown) => {
    throw new Failure(
      `Cannot keep anchors and their ${KEY_FILE} in ${folder}: ${messageOf(error)}. Name a lasting folder that can be written, with \`--anchor\`.`,
    );
  });
  // A file is never rewritten, so each is read once.
  let known: KeptAnchor[] = [];
  return {
    key,
    async read() {
      known = await readAnchors(folder, known);
      return known;
    },
    async write(anchor) {
      const file = `anchor-${randomUUID()}.json`;
      const kept = signed(key, 'anchor', anchor);
      await writeWhole(folder, file, `${JSON.stringify(kept)}\n`, rename);
      known = [...known.filter(({ statement }) => statement.worker !== anchor.worker), { ...kept, file }];
      return file;
    },
    remove: (file) => rm(join(folder, file), { force: true }),
  };
}
