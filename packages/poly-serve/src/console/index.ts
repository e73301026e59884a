// The console's routes. It only reads: the one POST lets a browser in, and touches no store.
import {
  ERROR_STATUSES,
  Failure,
  type HttpReply,
  type HttpRequest,
  jsonReply,
  messageOf,
  refusalReply,
} from '@poly-lang/core';
import { shellWord } from '@poly-lang/pins/text';
import { html, type Markup } from '@poly-lang/report/markup';
import { readInbox } from '@poly-lang/run/gate';
import type { Log } from '../log.ts';
import { matchPath } from '../match.ts';
import { Refused, refusalOf } from '../refused.ts';
import { parseQuery } from '../request.ts';
import { holdTexts } from '../words/gate.ts';
import { attentionView } from './attention.ts';
import { createDoor, refuseStrangeHost } from './door.ts';
import { framed, GUARDS, lockedOut, PAGE, type Section, type Surroundings } from './frame.ts';
import { inboxView, intentView } from './inbox.ts';
import { instanceView } from './instance.ts';
import { instancesView } from './instances.ts';
import { authorityView, budgetsView } from './limits.ts';
import { exact } from './text.ts';
import type { Sources, View, Visit } from './view.ts';

export { isLoopbackName } from './door.ts';
export type { Diagrams } from './view.ts';

export interface ConsoleParts extends Sources {
  /** Where browsers reach the server, if not on loopback. */
  readonly publicUrl?: URL;
  readonly log: Log;
  /** A link has been used, so the next person needs another. */
  readonly onEntered: () => void;
}

export interface WebConsole {
  /** Makes the next link, from the server's root. The one before it no longer works. */
  invite(): string;
  /** Never rejects. */
  handle(request: HttpRequest): Promise<HttpReply>;
}

interface Place {
  readonly path: string;
  readonly section?: Section;
  readonly query?: readonly string[];
  readonly view: (visit: Visit) => Promise<View>;
}

const PLACES: readonly Place[] = [
  { path: '/inbox', section: 'inbox', query: ['page'], view: inboxView },
  { path: '/intents/{intent}', view: intentView },
  { path: '/attention', section: 'attention', view: attentionView },
  { path: '/instances', section: 'instances', query: ['machine', 'key', 'after'], view: instancesView },
  { path: '/instances/{id}', section: 'instances', query: ['until'], view: instanceView },
  { path: '/budgets', section: 'budgets', view: budgetsView },
  { path: '/authority', section: 'authority', query: ['page'], view: authorityView },
];

const VIEWS = '/console/view';

export const isForConsole = ({ target }: HttpRequest): boolean => /^\/console(?:[/?]|$)/.test(target);

const htmlReply = (status: number, { markup }: Markup, headers: HttpReply['headers'] = {}): HttpReply => ({
  status,
  headers: { 'content-type': 'text/html; charset=utf-8', ...headers },
  body: markup,
});

/** The header tells the page that this is no proxy's page of errors. */
const viewReply = (status: number, view: Markup): HttpReply => htmlReply(status, view, { 'poly-view': '1' });

export function createConsole({ publicUrl, log, onEntered, ...sources }: ConsoleParts): WebConsole {
  const { kernel } = sources;
  const flags = ` --dir ${shellWord(sources.dir)}${sources.storeFlags}`;
  const door = createDoor();

  function troubleOf(error: unknown): [status: number, message: string] {
    const { code, message } = refusalOf(error);
    if (code === 'unavailable') return [ERROR_STATUSES[code], 'The store cannot be reached. This page keeps trying.'];
    if (code === 'internal') log({ level: 'error', event: 'console-failed', message: messageOf(error) });
    return [ERROR_STATUSES[code], error instanceof Failure ? error.message : message];
  }

  async function show(path: string, queryText: string): Promise<HttpReply> {
    const { project } = kernel.context.program.build.manifest;
    let around: Surroundings = { project, section: undefined, counts: {}, holds: [] };
    try {
      const place = PLACES.find((each) => matchPath(each.path, path));
      const inbox = await kernel.context.look(({ session }) => readInbox(session));
      const { hold, holds, inDoubt, rejectedCompletions } = await kernel.status();
      around = {
        project,
        section: place?.section,
        counts: { inbox: inbox.length, attention: inDoubt + rejectedCompletions },
        holds: holdTexts({ hold, holds }),
      };
      if (!place) throw new Refused('not-found', 'The console has no such page. Choose one above.');
      const [params, query] = [matchPath(place.path, path) ?? {}, parseQuery(queryText, place.query ?? [])];
      return viewReply(200, framed(await place.view({ ...sources, flags, params, query, inbox }), around));
    } catch (error) {
      const [status, message] = troubleOf(error);
      const body = html`<p class="notice bad">${exact(message)}</p>`;
      return viewReply(status, framed({ title: 'This cannot be shown', body }, around));
    }
  }

  async function route(request: HttpRequest): Promise<HttpReply> {
    refuseStrangeHost(request, publicUrl);
    const [, path, query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(request.target) ?? [];
    const allow = path === '/console/enter' ? 'POST' : 'GET';
    if (request.method.replace('HEAD', 'GET') !== allow)
      return refusalReply({ code: 'method-not-allowed', message: `This takes ${allow}.` }, { allow });
    // Relative, as all of the page's addresses are, so that a proxy may put it under any path.
    if (path === '/console') return { status: 308, headers: { location: 'console/' }, body: '' };
    if (path === '/console/') return htmlReply(200, PAGE);
    if (path === '/console/enter') {
      const pass = door.enter(request);
      onEntered();
      return jsonReply(200, { pass });
    }
    if (!path.startsWith(`${VIEWS}/`)) throw new Refused('not-found', 'The console is at /console/.');
    try {
      door.refuseWithoutPass(request);
    } catch (error) {
      const { code, message } = refusalOf(error);
      return viewReply(ERROR_STATUSES[code], lockedOut(message));
    }
    return show(path.slice(VIEWS.length), query);
  }

  return {
    invite: () => `console/#code=${door.invite()}`,
    async handle(request) {
      const reply = await route(request).catch((error: unknown) => refusalReply(refusalOf(error)));
      return { ...reply, headers: { ...reply.headers, ...GUARDS } };
    },
  };
}
