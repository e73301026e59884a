// A temporary folder with a clone and a Nix store. The tests never touch the checkout or the machine's own store.
import { chmodSync, existsSync, mkdtempSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copy, writeFile } from '../../files.ts';
import { storeIn } from '../../nix/store.ts';
import { refusal, succeed } from './processes.ts';

export const ROOT = join(import.meta.dirname, '../../..');

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'poly-test-')));
  // Nix's build users, and the test that runs as another user, have to get in.
  chmodSync(folder, 0o755);
  return folder;
}

/** What a fresh clone would hold if the working tree were committed. */
export async function cloneInto(cwd, from = ROOT) {
  const { stdout } = await succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: from,
  });
  for (const path of stdout.split('\0'))
    if (path && existsSync(join(from, path))) copy(join(from, path), join(cwd, path));
  await succeed('git', ['init', '--quiet'], { cwd });
  await succeed('git', ['add', '--all'], { cwd });
  await succeed('git', [...IDENTITY, 'commit', '--quiet', '--message', 'Test'], { cwd });
}

export async function openWorkshop() {
  const folder = temporaryFolder();
  const clone = join(folder, 'poly');
  const store = storeIn(join(folder, 'store'));
  const options = { cwd: clone, env: store.env };
  await cloneInto(clone);
  return {
    folder,
    clone,
    options,
    store: store.folder,
    exported: join(folder, 'exported inputs'),
    nix: (...args) => succeed('nix', args, options),
    nixRefusal: (...args) => refusal('nix', args, options),
    npmRun: (script, ...args) =>
      succeed('npm', ['run', script, '--', '--store', store.folder, ...args], { cwd: clone }),
    npmRefusal: (script, ...args) => refusal('npm', ['run', script, '--', ...args], { cwd: clone }),

    /** Builds an output, and returns where it is on disk. */
    async built(output) {
      const { stdout } = await succeed('nix', ['build', '--no-link', '--json', `.#${output}`], options);
      return join(store.folder, JSON.parse(stdout)[0].outputs.out);
    },

    /** Runs `use` while the clone has these edits, each a function of the file's text. */
    async withEdits(edits, use) {
      for (const [path, edit] of Object.entries(edits)) {
        const file = join(clone, path);
        writeFile(file, edit(existsSync(file) ? readFileSync(file, 'utf8') : ''));
      }
      await succeed('git', ['add', '--all'], options);
      try {
        return await use();
      } finally {
        await succeed('git', ['reset', '--quiet', '--hard'], options);
      }
    },
  };
}

/** Runs `use` while one byte in the middle of a file is changed. */
export async function withChangedByte(path, use) {
  const file = realpathSync(path);
  const { mode } = statSync(file);
  const bytes = readFileSync(file);
  const flip = () => {
    bytes[bytes.length >> 1] ^= 1;
    chmodSync(file, 0o600);
    writeFileSync(file, bytes);
    chmodSync(file, mode);
  };
  flip();
  try {
    return await use();
  } finally {
    flip();
  }
}

/** Runs `use` with the URL of a server on loopback, and returns the paths that it was asked for. */
export async function withServer(bodyOf, use) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    const body = bodyOf(url);
    requests.push(url);
    response.writeHead(body ? 200 : 404).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    await use(`http://127.0.0.1:${server.address().port}`);
    return requests;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
