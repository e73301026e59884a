// An instance's events in words, for the terminal and the console.
import { clipped, Failure, type Json, type JsonObject, showDuration } from '@poly-lang/core';
import { type Paint, painter } from '@poly-lang/report';
import type { LedgerEvent } from '@poly-lang/run';
import { adviceText, adviceTitle, causeText, verdictText } from '@poly-lang/run/gate';
import type { Origin, RecordedIntent, StepEvent, Timeline } from '@poly-lang/run/ledger';
import { visible } from './visible.ts';

const VALUE_LETTERS_MAX = 120;

type Style = Parameters<Paint>[1];
type Lines = readonly [title: string, style?: Style, ...details: string[]];

const value = (json: Json | undefined): string =>
  json === null ? 'none' : clipped(String(JSON.stringify(json)), VALUE_LETTERS_MAX);

const places = (object: JsonObject): string =>
  Object.entries(object)
    .map(([name, json]) => `${name}: ${value(json)}`)
    .join(', ');

export const timerText = ({ key, index }: { readonly key: string; readonly index?: Json }): string =>
  index === undefined ? key : `${key}[${value(index)}]`;

const because = (reason: string | undefined): string => (reason === undefined ? '' : `: ${reason}`);

const changes = (before: JsonObject | undefined, after: JsonObject): string[] =>
  before
    ? Object.entries(after)
        .filter(([name, json]) => JSON.stringify(before[name]) !== JSON.stringify(json))
        .map(
          ([name, json]) => `${name}: ${Object.hasOwn(before, name) ? `${value(before[name])} → ` : ''}${value(json)}`,
        )
    : [places(after)];

function intentText(intent: RecordedIntent): string {
  switch (intent.intent) {
    case 'emit':
      return `emits ${intent.kind}(${places(intent.data)}) as ${intent.id}`;
    case 'send':
      return `sends ${intent.action}(${places(intent.data)}) to ${intent.to ?? 'none'}`;
    case 'after':
      return `arms ${timerText(intent)}: ${intent.action}(${places(intent.data)}) after ${showDuration(intent.delayMs)}`;
    case 'cancel':
      return `cancels ${timerText(intent)}`;
  }
}

function originText(origin: Origin, { cause }: StepEvent): string {
  switch (origin.kind) {
    case 'dispatch':
      return `from ${causeText(cause)}${origin.actionId === undefined ? '' : `, as ${value(origin.actionId)}`}`;
    case 'completion':
      return `on \`${origin.outcome}\``;
    case 'timer':
      return `from the timer ${timerText(origin)}`;
    case 'message':
      return `from ${origin.sender}`;
  }
}

function linesOf(event: LedgerEvent, before: JsonObject | undefined, kinds: ReadonlyMap<string, string>): Lines {
  const intent = 'intent' in event ? `${kinds.get(event.intent) ?? 'intent'} ${event.intent}` : '';
  switch (event.type) {
    case 'created': {
      const { machine, key, build, role, state } = event;
      const as = role ? ` as ${role.name} of ${role.configuration}` : key === null ? '' : ` with the key ${value(key)}`;
      return [`created ${machine}${as}, on build ${build.slice(0, 12)}`, 'bold', places(state)];
    }
    case 'step': {
      const { action, data, claims, stepKind, rejectReason, state, intents = [] } = event;
      const offer = `${action}(${places(data)}) ${originText(event.origin, event)}`;
      const claimed = claims ? [`claims ${places(claims)}`] : [];
      if (!state) return [`${offer} was ${stepKind}${because(rejectReason)}`, 'yellow', ...claimed];
      return [offer, 'bold', ...claimed, ...changes(before, state), ...intents.map(intentText)];
    }
    case 'undelivered':
      return [
        `${event.action} from ${event.sender} ${event.abandoned ? 'came after it was abandoned' : 'did not fit this build'}, and took no step`,
        'yellow',
      ];
    case 'marked':
      return [`marked: \`${event.part}\` is outside what was checked`, 'yellow'];
    case 'allowed':
      return [`${intent} allowed`];
    case 'denied':
    case 'escalated':
      return [`${intent} ${event.type}: ${event.reason}`, 'yellow', ...(event.message ? [event.message] : [])];
    case 'approved':
      return [`${intent} approved by ${event.by}, who lifted ${event.reason}${because(event.note)}`];
    case 'advice': {
      const isWarning = event.advice.some(({ finding }) => finding === 'broken' || finding === 'at-risk');
      return [
        `${intent} advice ${adviceTitle(event)}`,
        isWarning ? 'yellow' : undefined,
        ...event.advice.map(adviceText),
      ];
    }
    case 'verdict':
      return [`${intent} verdict: ${verdictText(event)}`];
    case 'held':
      return [`${intent} held: ${event.message}`, 'yellow'];
    case 'attempt':
      return [`${intent} attempt ${event.attempt}`];
    case 'answer':
      return [
        `${intent} ${event.late ? 'late ' : ''}answer to attempt ${event.attempt}: ${event.answer}${because(event.reason)}`,
      ];
    case 'completed':
      return [
        `${intent} completed ${event.outcome}${because(event.reason)}`,
        event.outcome === 'ok' ? 'green' : 'yellow',
      ];
    case 'upgraded':
      return [
        `upgraded from build ${event.from.slice(0, 12)} to ${event.build.slice(0, 12)}`,
        'bold',
        ...changes(before, event.state),
      ];
    case 'resolved':
      return [`${intent} ${event.happened ? 'happened' : 'did not happen'}, says ${event.by}: ${event.reason}`, 'bold'];
    case 'retried':
      return [`${intent} retried by ${event.by}: ${event.reason}`, 'bold'];
    case 'abandoned':
      return [`abandoned by ${event.by}: ${event.reason}`, 'yellow'];
    case 'reconciled':
      return [`${intent} is in doubt, after a restore that a person reconciled`, 'yellow'];
  }
}

/** The function that it gives takes one instance's events in order, since each is told by what it changed. */
export function eventWording(): (event: LedgerEvent) => Lines {
  const kinds = new Map<string, string>();
  let state: JsonObject | undefined;
  return (event) => {
    const lines = linesOf(event, state, kinds);
    if ('state' in event) state = event.state;
    for (const intent of (event.type === 'step' && event.intents) || [])
      if (intent.intent === 'emit') kinds.set(intent.id, intent.kind);
    return lines;
  };
}

export function timelineText({ instance, events, next }: Timeline, color: boolean): string {
  const styled = painter(color);
  const paint: Paint = (text, style) => styled(visible(text), style);
  const width = String(events.at(-1)?.position ?? '').length;
  const wordsOf = eventWording();

  function eventText(event: LedgerEvent): string[] {
    const [title, style, ...details] = wordsOf(event);
    const margin = `${String(event.position).padStart(width)}  ${new Date(event.at).toISOString()}  `;
    return [
      paint(margin, 'faint') + paint(title, style),
      ...details.map((detail) => `${' '.repeat(margin.length + 2)}${paint(detail)}`),
    ];
  }

  const lines = events.flatMap((event) => {
    try {
      return eventText(event);
    } catch {
      throw new Failure(
        `An event of ${instance} is not in the form that the runtime writes. Run \`poly ledger verify\`.`,
      );
    }
  });
  const more = next === null ? [] : ['', `There are more: pass \`--after ${next}\`.`];
  return [
    paint(`Instance ${instance}`, 'bold'),
    '',
    ...(lines.length > 0 ? lines : ['It has no later event.']),
    ...more,
  ].join('\n');
}
