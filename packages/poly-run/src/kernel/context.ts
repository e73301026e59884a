import type { CallerKind, JsonObject } from '@poly-lang/core';
import type { Policies } from '../gate/policies.ts';
import type { StandingRecords } from '../gate/standing.ts';
import type { Committer } from '../store/committer.ts';
import type { Database } from '../store/database.ts';
import type { Work } from '../store/work.ts';
import type { Program, Programs } from './programs.ts';

/** Who makes a call. Authenticating it is for whoever makes this. */
export interface Caller {
  readonly kind: CallerKind;
  readonly name: string;
  readonly claims?: JsonObject;
}

/** What the moves share. */
export interface Context {
  readonly database: Database;
  readonly committer: Committer;
  /** The build that was loaded. New instances run it. */
  readonly program: Program;
  readonly programs: Programs;
  readonly standing: StandingRecords;
  readonly policies: Policies;
  /** 32 hexadecimal digits. */
  readonly randomId: () => string;
  /** Reads the store as it is at one moment. What is put in `work` is dropped. */
  readonly look: <Result>(read: (work: Work) => Promise<Result>) => Promise<Result>;
}
