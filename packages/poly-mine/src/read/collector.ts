// Takes events from any of the formats, in the order of the file.
import { showCount, showNumber } from '@poly-lang/core';
import { LogFault, type Notes } from './faults.ts';
import { Fields } from './fields.ts';
import type { ReadOptions, Skipped } from './log.ts';
import { Dictionary, NumberList } from './storage.ts';
import { Times } from './times.ts';

/** The miners' tables are square in this. */
const ACTIVITIES_MAX = 1000;
const EVENTS_PER_PROGRESS = 2 ** 15;

export interface RawEvent {
  readonly line: number;
  readonly case: string;
  readonly activity: string;
  /** Null where the format or the user says that its place in the file is enough. */
  readonly time: string | null;
  readonly lifecycle: string;
}

export class Collector {
  readonly options: ReadOptions;
  readonly notes: Notes;
  readonly fields: Fields;
  readonly times: Times;
  readonly caseIds = new Dictionary();
  readonly activities = new Dictionary();
  readonly cases = new NumberList<Uint32Array>(Uint32Array);
  readonly steps = new NumberList<Uint16Array>(Uint16Array);
  readonly lines = new NumberList<Uint32Array>(Uint32Array);
  readonly skipped: Skipped[] = [];
  /** False for a file whose semicolons suggest that it may write a thousand as 1.000. */
  pointIsLikely = true;

  constructor(options: ReadOptions, notes: Notes) {
    this.options = options;
    this.notes = notes;
    this.fields = new Fields(options, notes);
    this.times = new Times(options.dates);
  }

  broken(line: number, reason: string): void {
    if (!this.options.skipBroken)
      throw new LogFault(line, `${reason}. Mend it, or pass \`--skip-broken\` to go on without such events.`);
    this.skipped.push({ line, reason });
  }

  /** Gives the event's row, or -1 if it is broken. */
  add(event: RawEvent): number {
    const { line, time } = event;
    const missing = !event.case.trim() ? 'case' : !event.activity.trim() ? 'activity' : time?.trim() === '' && 'time';
    const fault = missing ? `this event has no ${missing}` : time !== null && this.times.add(time, line);
    if (fault) {
      this.broken(line, fault);
      return -1;
    }
    const row = this.cases.length;
    const number = this.caseIds.numberOf(event.case);
    if (time === null && this.cases.items[row - 1] === number) this.times.repeatLast();
    else if (time === null) this.times.addEarliest();
    this.cases.push(number);
    this.steps.push(this.#activityOf(event));
    this.lines.push(line);
    if (row % EVENTS_PER_PROGRESS === 0 && row > 0) this.options.onProgress?.(`reading: ${showCount(row, 'event')}`);
    return row;
  }

  #activityOf({ activity, lifecycle, line }: RawEvent): number {
    const stage = lifecycle === 'complete' ? '' : lifecycle.trim().toLowerCase();
    const isWhole = stage === '' || stage === 'complete';
    if (!isWhole) this.notes.add(line, 'a lifecycle stage other than `complete` is an activity of its own');
    const number = this.activities.numberOf(isWhole ? activity : `${activity.trim()} (${stage})`);
    if (number < ACTIVITIES_MAX) return number;
    const advice =
      'If the wrong column was taken, name the right one with `--activity NAME`; otherwise take ids out of the names.';
    throw new LogFault(line, `there are more than ${showNumber(ACTIVITIES_MAX)} different activities. ${advice}`);
  }
}
