import { COMMANDS } from '@poly-lang/api/commands';
import { parseArguments } from './arguments.ts';
import { runInTerminal } from './terminal.ts';

await runInTerminal((words) => parseArguments(words, COMMANDS));
