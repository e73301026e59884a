// What the test kit needs of the runtime, besides what a host program's does.
export { readNextDue } from './kernel/due.ts';
export { noSuch } from './kernel/programs.ts';
export { anchorsInMemory } from './restore/anchor-memory.ts';
export { openInMemory } from './store/memory.ts';
export { turns } from './turns.ts';
