// A Nix step that fails outside a sandbox. Asking for one is not enough: a daemon ignores the settings of most users.
import './plain-errors.js';
import { existsSync, writeFileSync } from 'node:fs';

const visible = ['/usr', '/home', '/nix/var'].filter((path) => existsSync(path));
if (visible.length > 0) {
  throw new Error(
    `Builds are not sandboxed: this one sees ${visible.join(', ')}. Set "sandbox = true" in /etc/nix/nix.conf and ` +
      'restart the Nix daemon, or use a store of your own: npm run nix -- --store FOLDER',
  );
}
writeFileSync(process.env.out ?? '', '');
