#!/usr/bin/env node
import { CHECK } from '@poly-lang/api/check-command';
import { parseCommand } from './command-arguments.ts';
import { runInTerminal } from './terminal.ts';

// A check starts without the rest of the table, so that it gets no slower as commands are added.
if (process.argv[2] === CHECK.name) await runInTerminal((words) => parseCommand(CHECK, words.slice(1)));
else await import('./any-command.ts');
