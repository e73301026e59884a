// Finds npm's cache as npm does, since asking npm would start a process.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { decodeText } from '../files/json.ts';

function fromEnvironment(key: string): string | undefined {
  const settings = Object.entries(process.env);
  return settings.findLast(([name, value]) => value && name.toLowerCase() === `npm_config_${key}`)?.[1];
}

function fromFile(file: string, key: string): string | undefined {
  let text: string;
  try {
    text = decodeText(readFileSync(file));
  } catch {
    // npm also goes on without a file that it cannot read.
    return undefined;
  }
  let value: string | undefined;
  for (const line of text.split(/[\r\n]+/).map((each) => each.trim())) {
    if (line.startsWith('[')) break;
    const [, name, written] = /^([\w-]+)\s*=\s*(.*)$/.exec(line) ?? [];
    if (name === key) value = /^(["'])(.*)\1$/.exec(written)?.[2] ?? written.replace(/\s*[;#].*/, '');
  }
  return value || undefined;
}

function expand(path: string, root: string): string {
  const filled = path.replace(
    /\$\{(\w+)(\?)?\}/g,
    (whole, name, optional) => process.env[name] ?? (optional ? '' : whole),
  );
  return /^~[/\\]/.test(filled) ? join(homedir(), filled.slice(2)) : resolve(root, filled);
}

export function npmCacheFolder(root: string): string {
  const files = [join(root, '.npmrc')];
  const setting = (key: string): string | undefined => {
    const value = fromEnvironment(key) ?? files.map((file) => fromFile(file, key)).find(Boolean);
    return value && expand(value, root);
  };
  const onWindows = process.platform === 'win32';
  const nodePrefix = onWindows ? dirname(process.execPath) : dirname(dirname(process.execPath));
  files.push(setting('userconfig') ?? join(homedir(), '.npmrc'));
  files.push(setting('globalconfig') ?? join(setting('prefix') ?? process.env.PREFIX ?? nodePrefix, 'etc', 'npmrc'));
  return (
    setting('cache') ?? (onWindows ? join(process.env.LOCALAPPDATA ?? homedir(), 'npm-cache') : join(homedir(), '.npm'))
  );
}
