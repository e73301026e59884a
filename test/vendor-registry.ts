import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { integrity, pack, scratch } from '../packages/poly-pins/test/fixtures.ts';

/**
 * An npm registry on loopback, for `[spec, manifest, files]` rows. It gives the variables of an npm that knows
 * only that registry, and has an empty cache of its own.
 */
export async function registryEnv(rows) {
  const routes = new Map();
  const server = createServer(({ url }, response) => {
    const body = routes.get(decodeURIComponent(url));
    response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body ?? {}));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const registry = `http://127.0.0.1:${server.address().port}`;
  for (const [spec, manifest, files] of rows) {
    const [name, version] = spec.split(/(?<=.)@/);
    const path = `/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    routes.set(path, pack(spec, manifest, files));
    const dist = { tarball: registry + path, integrity: integrity(routes.get(path)) };
    const versions = {
      ...routes.get(`/${name}`)?.versions,
      [version]: { name, version, license: 'MIT', ...manifest, dist },
    };
    routes.set(`/${name}`, { name, 'dist-tags': { latest: version }, versions });
  }
  return {
    HOME: scratch(),
    npm_config_registry: registry,
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  };
}

/** Gives a runner of programs whose npm is that one. */
export async function withRegistry(rows) {
  const env = { PATH: process.env.PATH, ...(await registryEnv(rows)) };
  return (cwd, program, ...args) =>
    new Promise((resolve) => {
      execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, stdout, stderr }),
      );
    });
}
