import type { Command } from './command.ts';

export const AUDIT_COMMANDS: readonly Command[] = [];
