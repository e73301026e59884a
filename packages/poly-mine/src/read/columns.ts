// Which column is which, by the names that exports usually have. In each list an earlier name wins.
import { nearest } from '@poly-lang/core';
import { loosely } from '../shared/index.ts';
import { readDate } from './dates.ts';
import { excerpt, LogFault } from './faults.ts';
import type { ReadOptions } from './log.ts';

const list = (names: string): string[] => names.split(/\s+/);

const USUAL = {
  case: list(`caseconceptname caseid case casekey casenumber caseno casenr casename caseidentifier traceid trace
    processinstanceid processinstance instanceid instance workflowid runid run correlationid sessionid session fallid
    fall ticketid ticket incidentid orderid order ordernumber requestid applicationid entityid aggregateid id`),
  activity: list(`conceptname activity activityname activitylabel activityen eventname eventtype action actionname event
    task taskname activityid activitykey aktivität activité actividad operation stepname step type name status state`),
  time: list(`timetimestamp timestamp completetimestamp eventtimestamp eventtime datetime time ts endtimestamp endtime
    completetime completedat occurredat at when eventdate date starttimestamp starttime startedat createdat created
    loggedat timestampms timems zeitstempel datum zeit fecha enddate startdate complete end start t`),
} as const;

const PEOPLE = list(`orgresource resource resourceid resourcename person personid user userid username actor actorid
  actorname performer performedby originator by byid who principal caller callerid claimsid claimsperson employee
  employeeid staff staffid operator agent agentid worker assignee doneby executedby changedby benutzer bearbeiter
  useremail approver approvedby requester requestedby reviewer author createdby clerk manager id`);
const LIFECYCLE = list('lifecycletransition lifecycle');
const DAYS = list('date eventdate day datum fecha');
const SEQUENCES = list('seq sequence sequencenumber seqno eventindex index position step');

export const lastPart = (field: string): string => field.slice(field.lastIndexOf('.') + 1);

/** `data.user` is found as `user`, but after every name that is found whole. */
function rankIn(usual: readonly string[], field: string): number {
  const whole = usual.indexOf(loosely(field));
  const inner = usual.indexOf(loosely(lastPart(field).replace(/\s*[([].*[)\]]$/, '')));
  if (whole >= 0) return whole;
  return inner >= 0 ? usual.length + inner : Number.POSITIVE_INFINITY;
}

function best(usual: readonly string[], fields: readonly string[]): string | undefined {
  const ranks = fields.map((field) => rankIn(usual, field));
  const lowest = ranks.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return Number.isFinite(lowest) ? fields[ranks.indexOf(lowest)] : undefined;
}

export const named = (wanted: string, fields: readonly string[]): string | undefined =>
  fields.find((field) => field === wanted) ?? fields.find((field) => loosely(field) === (loosely(wanted) || null));

/** Infinite for a field that names no person. */
export function personRank(field: string, { person }: ReadOptions): number {
  if (person !== undefined) return named(person, [field]) === undefined ? Number.POSITIVE_INFINITY : 0;
  return field.includes('.') && !/\.claims\.id$/.test(field) && /\.id$/i.test(field) && !PEOPLE.includes(loosely(field))
    ? Number.POSITIVE_INFINITY
    : rankIn(PEOPLE, field);
}

export const isSequence = (field: string): boolean => SEQUENCES.includes(loosely(field));

/** Bounds on an id, a row's number or a time say nothing. */
export const isLabel = (field: string): boolean =>
  isSequence(field) ||
  USUAL.time.includes(loosely(field)) ||
  /^(?:|unnamed\d*|row|conceptinstance|order|ticket)$/.test(loosely(lastPart(field))) ||
  /(?:^|[^a-z])(?:id|uuid|index|nr|no)$/i.test(field) ||
  /[a-z](?:Id|ID)$/.test(field);

export interface Roles {
  readonly case: string;
  readonly activity: string;
  readonly time: string | null;
  /** Where the date is, when `time` holds only the time of day. */
  readonly day: string | null;
  readonly lifecycle: string | null;
}

type Role = keyof typeof USUAL;

export function columnFor(role: Role, fields: readonly string[], options: ReadOptions): string | undefined {
  const given = options[role];
  if (given !== undefined) return named(given, fields);
  const taken = [options.case, options.activity, options.time, options.person].map((name) => named(name ?? '', fields));
  return best(
    USUAL[role],
    fields.filter((field) => field === '' || !taken.includes(field)),
  );
}

const FIELDS_SHOWN_MAX = 30;

export function missingColumn(
  role: Role | 'person',
  given: string | undefined,
  fields: readonly string[],
  line: number | null,
): LogFault {
  const shown = fields.slice(0, FIELDS_SHOWN_MAX).map(excerpt).join(', ') || 'none';
  const present = `The columns are: ${shown}${fields.length > FIELDS_SHOWN_MAX ? ', …' : '.'}`;
  if (given === undefined) {
    const otherwise = role === 'time' ? ', or pass `--file-order` if the rows are in order' : '';
    return new LogFault(
      line,
      `no column is known to hold the ${role}. Name it with \`--${role} NAME\`${otherwise}. ${present}`,
    );
  }
  const likely = nearest(given, fields);
  const advice = likely === undefined ? present : `Did you mean ${excerpt(likely)}?`;
  return new LogFault(line, `\`--${role}\` names ${excerpt(given)}, and there is no such column. ${advice}`);
}

/** The only column such as `claim_id` or `Loan No`, where none has a usual name for the case. */
function onlyKey(fields: readonly string[], options: ReadOptions): string | undefined {
  const keys = fields.filter(
    (field) =>
      /[^\p{L}](?:id|no|nr|number)$/iu.test(field.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')) &&
      !/^(?:event|activity|row|record|line|log|message|seq)/.test(loosely(field)) &&
      !Number.isFinite(personRank(field, options)) &&
      field !== columnFor('activity', fields, options),
  );
  return options.case === undefined && keys.length === 1 ? keys[0] : undefined;
}

/** `sample` is the first event, by field. */
export function findRoles(sample: ReadonlyMap<string, string>, options: ReadOptions, line: number): Roles {
  const fields = [...sample.keys()];
  const required = (role: Role, found = columnFor(role, fields, options)): string => {
    if (found === undefined) throw missingColumn(role, options[role], fields, line);
    return found;
  };
  const roles = {
    case: required('case', columnFor('case', fields, options) ?? onlyKey(fields, options)),
    activity: required('activity'),
    lifecycle: best(LIFECYCLE, fields) ?? null,
  };
  if (options.fileOrder) return { ...roles, time: null, day: null };
  const dated = fields.filter((field) => field !== roles.case && readDate(sample.get(field) ?? '') !== null);
  const onlyDated = options.time === undefined && dated.length === 1 ? dated[0] : undefined;
  const time = required('time', columnFor('time', fields, options) ?? onlyDated);
  const isTimeOfDay = /^\d\d?:\d\d/.test(sample.get(time)?.trim() ?? '') && !dated.includes(time);
  return { ...roles, time, day: isTimeOfDay ? (best(DAYS, fields) ?? onlyDated ?? null) : null };
}
