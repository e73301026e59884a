import { create } from 'tar';
import { copy, filesUnder, withTemporaryFolder } from '../files.ts';

/** The time that npm gives every file. */
const FIXED_TIME = new Date('1985-10-26T08:15:00Z');

/** Writes a .tar.gz that depends on nothing but the files' names, bytes and executable bits. */
export function pack(folder: string, prefix: string, file: string): void {
  withTemporaryFolder((cwd) => {
    // The store makes files read-only and may hard-link equal ones. A copy shows neither.
    copy(folder, cwd);
    // To `tar`, a name that begins with @ is another archive to read.
    const paths = filesUnder(cwd).map((path) => `./${path}`);
    create({ file, cwd, prefix, sync: true, portable: true, mtime: FIXED_TIME, gzip: { level: 6 } }, paths);
  });
}
