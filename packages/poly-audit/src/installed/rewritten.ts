// npm 6 writes each package.json anew, with notes of its own and tidied descriptions.
import { isDeepStrictEqual } from 'node:util';
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { plainVersion } from '@poly-lang/pins/npm';
import { textEntries } from '../project/documents.ts';
import { binsOf } from './commands.ts';

/** Nothing here decides what is loaded or run. */
const TIDIED =
  /^(_.*|author|bugs|bundled?Dependencies|contributors|deprecated|description|(dev|optional)?[dD]ependencies|gitHead|gypfile|homepage|keywords|maintainers|man|readme|readmeFilename|repository)$/;

/** The scripts that it writes out for a package with such a file. */
const IMPLIED = new Set(['install: node-gyp rebuild', 'start: node server.js']);

function essentials(manifest: Fields, filesIn: (folder: string) => readonly string[]): Fields {
  const scripts = textEntries(manifest.scripts)
    .filter(([name, command]) => !IMPLIED.has(`${name}: ${command}`))
    .map(([name, command]) => [name, command.replace(/^(\.[/\\])?node_modules[/\\]\.bin[/\\]/, '')]);
  return {
    ...Object.fromEntries(Object.entries(manifest).filter(([key]) => !TIDIED.test(key))),
    version: plainVersion(String(manifest.version)),
    bin: Object.fromEntries(binsOf(manifest, filesIn)),
    scripts: Object.fromEntries(scripts),
    directories: fieldsOrNone(manifest.directories),
  };
}

export const isRewriteOf = (
  installed: Fields,
  packed: Fields,
  filesIn: (folder: string) => readonly string[],
): boolean => '_id' in installed && isDeepStrictEqual(essentials(installed, filesIn), essentials(packed, filesIn));
