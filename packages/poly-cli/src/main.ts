#!/usr/bin/env node
// This is bundled as CommonJS too, so it cannot await. It is compiled on every start, so it holds as little as it can.
import { EXIT_FAILURE } from '@poly-lang/core';
import { runScript } from './precompiled.ts';

async function start(): Promise<void> {
  if (process.argv[2] === 'check') runScript(new URL('./check-command.js', import.meta.url));
  else await import('./any-command.ts');
}

// Until a command has ended, and says otherwise.
process.exitCode = EXIT_FAILURE;
start().catch((error) => console.error(`poly: this copy of Poly cannot start. Install it again.\n${error}`));
