// What CSV and JSON Lines share: a record whose first example says which fields are the case, activity and time.
import type { RawEvent } from './collector.ts';
import type { Roles } from './columns.ts';
import type { ReadOptions } from './log.ts';

export function eventOf(roles: Roles, line: number, cell: (field: string) => string): RawEvent {
  const { time, day, lifecycle } = roles;
  return {
    line,
    case: cell(roles.case),
    activity: cell(roles.activity),
    time: time === null ? null : day === null ? cell(time) : `${cell(day)} ${cell(time)}`,
    lifecycle: lifecycle === null ? '' : cell(lifecycle),
  };
}

/** A program may take the case's id as a parameter, and then it is a field too. */
export function isOrdinaryField(name: string, roles: Roles, { keepsText }: ReadOptions): boolean {
  if (name === roles.case) return keepsText?.(name) ?? false;
  return name !== roles.activity && name !== roles.time && name !== roles.day && name !== roles.lifecycle;
}
