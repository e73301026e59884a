// A log as typed columns, which take a third of the memory of objects and cross a pipe as they are.

/** A field's values, on the events that have one. */
export interface Column {
  readonly name: string;
  /** Ascending. */
  readonly events: Uint32Array;
  readonly values: Float64Array;
}

export const NOBODY = -1;

/** Events are numbered case by case, and in order of time within a case. */
export interface CompactLog {
  readonly activities: readonly string[];
  /** The first event of each case, and then the number of events. */
  readonly starts: Uint32Array;
  /** The activity of each event. */
  readonly steps: Uint16Array;
  /** Who did each event, or `NOBODY`. Empty when the log names no people. */
  readonly people: Int32Array;
  readonly numbers: readonly Column[];
}

export const caseCount = ({ starts }: CompactLog): number => starts.length - 1;

export const traceOf = ({ starts, steps }: CompactLog, at: number): Uint16Array =>
  steps.subarray(starts[at], starts[at + 1]);

/** Gives an event's value, or NaN. It is quick when each event is near the one before. */
export function cursorOver({ events, values }: Column): (event: number) => number {
  let at = 0;
  return (event) => {
    while (at > 0 && events[at - 1] >= event) at--;
    while (at < events.length && events[at] < event) at++;
    return events[at] === event ? values[at] : Number.NaN;
  };
}
