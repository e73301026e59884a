// Runs Node with these arguments, and prints the peak resident bytes of it and of each child that it starts.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';

const LOOK_INTERVAL_MS = 2;

/** @type {Map<string, number>} */
const peaks = new Map();

/** @param {string} pid */
function look(pid) {
  try {
    const kibibytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    // The latest, not the largest: between fork and exec a child shows its parent's memory.
    if (kibibytes) peaks.set(pid, Number(kibibytes) * 1024);
    for (const child of readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []) look(child);
  } catch {
    // It has just ended.
  }
}

const child = spawn(process.execPath, process.argv.slice(2), { stdio: ['ignore', 'ignore', 'inherit'] });
const timer = setInterval(() => look(String(child.pid)), LOOK_INTERVAL_MS);
child.on('exit', (code) => {
  clearInterval(timer);
  process.exitCode = code ?? 1;
  console.log(JSON.stringify([...peaks.values()]));
});
