// The Nix step that unpacks the lockfile's tarballs once, for every package's build to share.
import './plain-errors.js';
import { readFileSync } from 'node:fs';
import { unpackModules } from './modules.js';

const { out = '', planPath = '' } = process.env;
unpackModules(out, JSON.parse(readFileSync(planPath, 'utf8')).tarballs);
