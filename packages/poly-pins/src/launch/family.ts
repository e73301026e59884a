// Finds and ends a child with all that it started. The child leads a session of its own.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HAS_PROC } from './this-node.ts';

const GRACE_MS = 1000;
const KILL_WAIT_MS = 2000;
const POLL_MS = 10;

interface Process {
  readonly id: number;
  readonly parent: number;
  readonly session: number;
  readonly hasTerminal: boolean;
  /** An id can be used again; with its start time it cannot. */
  readonly identity: string;
}

export interface Family {
  /** Asks them to stop, and kills those that have not within a second. */
  readonly end: () => Promise<void>;
  readonly kill: () => void;
}

function orNothing<Result>(ask: () => Result): Result | undefined {
  try {
    return ask();
  } catch {
    // The process has gone, or is someone else's.
    return undefined;
  }
}

function livingProcesses(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? orNothing(() => readFileSync(`/proc/${name}/stat`, 'latin1')) : undefined;
    // The command's name comes first, in brackets, and may hold anything.
    const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!fields || fields[0] === 'Z') return [];
    const [, parent, , session, terminal] = fields.map(Number);
    return { id: Number(name), parent, session, hasTerminal: terminal !== 0, identity: `${name}@${fields[19]}` };
  });
}

/** `folder` is the real path of the private one that the child starts below. A daemon is known by still being there. */
export function familyOf(leader: number, folder: string): Family {
  const known = new Set<string>();
  const isRoot = ({ id, session, hasTerminal, identity }: Process): boolean =>
    session === leader ||
    known.has(identity) ||
    (!hasTerminal && `${orNothing(() => readlinkSync(`/proc/${id}/cwd`))}/`.startsWith(`${folder}/`));

  /** What to give `kill`: each member, or without /proc the process group. */
  function targets(): number[] {
    const group = process.platform === 'win32' ? leader : -leader;
    if (!HAS_PROC) return orNothing(() => process.kill(group, 0)) ? [group] : [];
    const living = livingProcesses();
    const members = new Set(living.filter(isRoot));
    for (const { id, identity } of members) {
      known.add(identity);
      for (const other of living) if (other.parent === id) members.add(other);
    }
    // The group too, which reaches a member that was forked after the list was read.
    return members.size > 0 ? [group, ...[...members].map(({ id }) => id)] : [];
  }

  function send(signal: NodeJS.Signals | 0): boolean {
    const found = targets();
    for (const id of found) orNothing(() => process.kill(id, signal));
    return found.length > 0;
  }

  async function repeat(signal: NodeJS.Signals | 0, forMs: number): Promise<void> {
    const deadline = performance.now() + forMs;
    while (send(signal) && performance.now() < deadline) await sleep(POLL_MS);
  }

  return {
    kill: () => void send('SIGKILL'),
    async end() {
      if (!send('SIGTERM')) return;
      await repeat(0, GRACE_MS);
      await repeat('SIGKILL', KILL_WAIT_MS);
    },
  };
}
