// Where `--html` writes. The usual slip is to leave its value out, so that the program is taken for the page.
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';

const ADVICE = '`--html` takes the file to write, as in `poly check refund.poly --html report.html`.';

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied. Choose another place.',
  ENOENT: 'its folder does not exist. Make it, or choose another place.',
  ENOSPC: 'the disk is full.',
  ENOTDIR: 'a part of its path is not a folder. Check the path.',
  EROFS: 'the file system is read-only. Choose another place.',
};

function writing(file: string, work: () => void, after = ''): void {
  try {
    work();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Failure(`Cannot write ${file}: ${CAUSES[code] ?? `${message}.`}${after}`);
  }
}

function startsAsPage(path: string): boolean {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(64)];
  try {
    return /^\s*<(?:!doctype )?html/i.test(start.toString('utf8', 0, readSync(descriptor, start)));
  } finally {
    closeSync(descriptor);
  }
}

export function refuseBadPageFile(file: string, cwd: string): void {
  const path = resolve(cwd, file);
  writing(file, () => {
    if (file === '-') throw new UsageError(`The page is not printed. ${ADVICE}`);
    const entry = statSync(path, { throwIfNoEntry: false });
    const real = entry?.isFile() ? realpathSync(path) : path;
    if ([path, real].some((each) => /\.poly$/i.test(each))) throw new UsageError(`${file} names a program. ${ADVICE}`);
    if (entry?.isDirectory() || file.endsWith('/')) throw new UsageError(`${file} names a folder. ${ADVICE}`);
    if (entry?.isFile() && entry.size > 0 && !/\.html?$/i.test(real) && !startsAsPage(path))
      throw new UsageError(`${file} exists and is not a page, so it is left as it is. ${ADVICE}`);
    accessSync(existsSync(path) ? path : `${dirname(path)}/`, constants.W_OK);
  });
}

/** `outcome` is told with a failure, since the check's own output is then not printed. */
export function writePageFile(file: string, cwd: string, page: string, outcome: string): void {
  writing(file, () => writeFileSync(resolve(cwd, file), page), ` ${outcome}`);
}
