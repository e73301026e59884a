import type { Command } from './command.ts';

export const MINE_COMMANDS: readonly Command[] = [];
