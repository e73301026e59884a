// A terminal without POLY_STORE would otherwise get a new, empty store, in which nothing has been paid yet.
import { existsSync } from 'node:fs';
import { Failure } from '@poly-lang/core';
import { shellWord } from '@poly-lang/pins/text';
import { readAnchors } from '@poly-lang/run';
import type { StoreFlags } from '../commands/store-flags.ts';
import { anchorFolder, defaultStore } from '../running/places.ts';

/** The anchors say where this project's workers have run. */
export async function refuseForgottenStore(root: string, { store, anchor }: StoreFlags): Promise<void> {
  if (store !== undefined) return;
  const path = defaultStore(root);
  if (existsSync(path)) return;
  // A worker reports a damaged anchor. Here it is only a clue.
  const anchors = await readAnchors(anchorFolder(root, anchor)).catch(() => []);
  const latest = anchors.map(({ statement }) => statement).sort((a, b) => b.at - a.at)[0];
  if (!latest || latest.address === path) return;
  throw new Failure(
    `There is no store at ${path}, and this project last ran on ${latest.address}. Name that one with \`--store\` or POLY_STORE. To start another here, give \`--store ${shellWord(path)}\`.`,
  );
}
