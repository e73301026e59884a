import { showCount } from '@poly-lang/core';
import type { AdmitOptions } from '../admission/results.ts';
import type { Invocation } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, textFlag } from './flags.ts';

export function admissionFlags(invocation: Invocation): AdmitOptions {
  return {
    cwd: invocation.cwd,
    dev: invocation.options.dev === true,
    key: textFlag(invocation, 'key'),
    maxStates: countFlag(invocation, 'max-states'),
    maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
    threads: countFlag(invocation, 'threads'),
    onProgress({ machine, states }) {
      invocation.onProgress(`${machine}: ${showCount(states, 'state')}`);
    },
  };
}
