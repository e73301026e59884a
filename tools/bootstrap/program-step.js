// The Nix step of `lib.buildProgram`. It runs on a Poly that is already built, and copies only what the certificate binds.
import './plain-errors.js';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const { out = '', planPath = '' } = process.env;
const { name, source, keyrings, keyringsPin, rebuild, node, poly } = JSON.parse(readFileSync(planPath, 'utf8'));

/** @param {string} file */
const inPoly = (file) => pathToFileURL(join(poly, 'lib/node_modules/@poly-lang/poly/dist', file)).href;

/** @param {string} path @param {string | Buffer} content */
function write(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

/** @param {string[]} reasons @param {string} advice @returns {never} */
function refuse(reasons, advice) {
  const lines = reasons.map((reason) => `  ${reason.replaceAll(source, 'the project').replace(/\p{C}/gu, '?')}`);
  throw new Error([`${name} cannot be packaged:`, ...lines, advice].join('\n'));
}

// These keyrings judge this build only. The package holds none, or no revocation could stop it.
Object.assign(process.env, { POLY_KEYRINGS: keyrings, POLY_KEYRINGS_PIN: keyringsPin ?? '' });
const { verify, Failure } = await import(inPoly('index.js'));
const { verified, problems, certificate } = await verify(source, { rebuild }).catch((/** @type {Error} */ error) => {
  if (!(error instanceof Failure)) throw error;
  refuse(
    [error.message.replaceAll('POLY_KEYRINGS_PIN', '`keyringsPin`').replaceAll('POLY_KEYRINGS', '`keyrings`')],
    '`keyrings` is the file that `poly keys export` writes, and `keyringsPin` the pin that it prints.',
  );
});
if (!verified) {
  refuse(
    problems.map((/** @type {{ message: string }} */ { message }) => message),
    'A package needs a `poly admit` with no `--dev`, by a person who is in `keyrings` (`poly keys export` writes them).\n' +
      'Nix sees only the files that git tracks, so `git add` poly.cert and all of build/.',
  );
}

/** @type {{ credentials: { name: string, from: { file?: string } }[] }} */
const { credentials } = JSON.parse(readFileSync(join(source, 'build/manifest.json'), 'utf8'));
const inside = credentials.filter(({ from }) => from.file !== undefined && !isAbsolute(from.file));
if (inside.length > 0) {
  refuse(
    inside.map((each) => `The credential ${each.name} is read from ${each.from.file}, a path from the project's root.`),
    'Everyone can read a package, so it holds no secret. In poly.json give an absolute `file` or an `env`, and admit again.',
  );
}

const folder = join(out, 'share', name);
for (const path of [...certificate.files, 'poly.cert']) write(join(folder, path), readFileSync(join(source, path)));

const start = `({ runPackaged }) => runPackaged(${JSON.stringify({ name, folder })})`;
write(join(out, 'bin', name), `#!${node}\nimport(${JSON.stringify(inPoly('program.js'))}).then(${start});\n`, 0o755);
console.log(`${name}: build ${certificate.digest.slice(0, 12)}, admitted by ${certificate.signedBy}`);
