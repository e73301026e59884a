// A check starts without the rest of the table, so that it gets no slower as commands are added.
import { CHECK } from '@poly-lang/api/check-command';
import { run } from '@poly-lang/api/check-runner';
import { parseCommand } from './command-arguments.ts';
import { runInTerminal } from './terminal.ts';

void runInTerminal((words) => parseCommand({ ...CHECK, load: async () => run }, words.slice(1)));
