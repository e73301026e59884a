import type { Command } from './command.ts';

export const GRADE_COMMANDS: readonly Command[] = [];
