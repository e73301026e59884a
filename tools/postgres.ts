// A PostgreSQL server of its own in a temporary folder, on loopback, for the tests and the benchmark.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEBIAN = '/usr/lib/postgresql';

/** Debian keeps the server's programs off PATH. Elsewhere this is the bare name. */
export function postgresProgram(name: string): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return (
    versions
      .map((each) => join(DEBIAN, each, 'bin'))
      .filter((bin) => existsSync(join(bin, 'initdb')))
      .map((bin) => join(bin, name))[0] ?? name
  );
}

export interface Postgres {
  /** Makes an empty database, or a copy of one that nobody is using, and gives its URL. */
  createDatabase(templateUrl?: string): string;
  /** Ends it as a crash would, and starts it again. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** The server refuses to run as root. */
function serverUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function startPostgres(): Promise<Postgres> {
  const [folder, user, port] = [mkdtempSync(join(tmpdir(), 'poly-postgres-')), serverUser(), await freePort()];
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid ?? 0);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  execFileSync(
    postgresProgram('initdb'),
    ['-D', 'data', '-U', 'poly', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    options,
  );
  let server: ChildProcess;

  function start(): Promise<void> {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
    server = spawn(postgresProgram('postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    return new Promise((resolve, reject) => {
      server.once('exit', () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
      server.stderr?.on('data', (text) => {
        log = (log + text).slice(-4000);
        if (log.includes('ready to accept connections')) resolve();
      });
    });
  }

  async function crash(): Promise<void> {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
  }

  const atExit = (): boolean => server.kill('SIGQUIT');
  process.once('exit', atExit);
  await start();
  let databases = 0;
  return {
    createDatabase(templateUrl) {
      const name = `store${++databases}`;
      const template = templateUrl ? ['-T', new URL(templateUrl).pathname.slice(1)] : [];
      execFileSync(postgresProgram('createdb'), [
        '-h',
        '127.0.0.1',
        '-p',
        String(port),
        '-U',
        'poly',
        ...template,
        name,
      ]);
      return `postgres://poly@127.0.0.1:${port}/${name}`;
    },
    restart: () => crash().then(start),
    async stop() {
      process.off('exit', atExit);
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
