// The pin check, done so that the bytes that were hashed are the bytes that run.
import { closeSync, fstatSync, mkdirSync, openSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BadFile, headOf, isNative, openFile, requirePinned, sha256OfOpen, withOpenFile } from './open-file.ts';
import { HAS_PROC, thisNode } from './this-node.ts';
import type { PinnedFile, Tool } from './tool.ts';

export interface Start {
  /** What the system is asked to run. */
  readonly file: string;
  readonly argv: readonly string[];
  /** Call once it has started, and before it gets input. Throws if the file was written to since it was hashed. */
  readonly confirm: () => void;
  readonly release: () => void;
}

/** A program finds its libraries by its own place, so it runs from there, through the descriptor. */
function native(pin: PinnedFile, argv: readonly string[]): Start {
  const descriptor = openFile(pin.path);
  const changedAt = (): bigint => fstatSync(descriptor, { bigint: true }).ctimeNs;
  const hashedAt = changedAt();
  try {
    requirePinned(pin, sha256OfOpen(descriptor));
    if (!isNative(headOf(descriptor))) throw new BadFile(`${pin.path} is not a program for this computer`);
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
  return {
    file: HAS_PROC ? `/proc/self/fd/${descriptor}` : pin.path,
    argv: [pin.path, ...argv],
    confirm: () => {
      if (changedAt() !== hashedAt) requirePinned(pin, sha256OfOpen(descriptor));
    },
    release: () => closeSync(descriptor),
  };
}

/** An interpreter reads its script at leisure, when even a descriptor would show a later write. So it gets a copy. */
function privateCopy(pin: PinnedFile, folder: string): string {
  return withOpenFile(pin.path, (original) => {
    mkdirSync(folder);
    // Interpreters go by the extension, which a link's name may lack.
    const path = join(folder, basename(realpathSync(pin.path)));
    const copy = openSync(path, 'wx', 0o400);
    try {
      requirePinned(
        pin,
        sha256OfOpen(original, (piece) => writeFileSync(copy, piece)),
      );
    } finally {
      closeSync(copy);
    }
    return path;
  });
}

/** Throws `BadFile` when a file is not the pinned one. `copyFolder` does not exist yet. */
export function prepareStart({ program, interpreter, argv }: Tool, copyFolder: string): Start {
  if (interpreter === null) return native(program, argv);
  const script = privateCopy(program, copyFolder);
  if (interpreter !== 'this-node') return native(interpreter, [...interpreter.argv, script, ...argv]);
  const node = thisNode();
  return { file: node.file, argv: [...node.argv, script, ...argv], confirm: () => {}, release: () => {} };
}

/** With the script under its own path, and not that of its copy. */
export function argvToRecord({ program, interpreter, argv }: Tool): string[] {
  if (interpreter === null) return [program.path, ...argv];
  const before = interpreter === 'this-node' ? thisNode().argv : [interpreter.path, ...interpreter.argv];
  return [...before, program.path, ...argv];
}
