// What the views are given, and the pieces that they share.
import { type Json, type JsonObject, showNumber } from '@poly-lang/core';
import type { Panel } from '@poly-lang/report/diagram';
import { type Content, html, type Markup, prose } from '@poly-lang/report/markup';
import type { Kernel, Machine } from '@poly-lang/run';
import type { Waiting } from '@poly-lang/run/gate';
import { type Query, wholeNumber } from '../request.ts';
import { code, json } from './text.ts';

export interface Diagrams {
  /** Undefined while it is being worked out. Throws `Failure` if it cannot be. */
  panelOf(machine: Machine): Promise<Panel | undefined>;
  /** The label of the node that a state belongs to. */
  labelOf(machine: Machine, state: JsonObject): string;
}

export interface Sources {
  readonly kernel: Kernel;
  readonly diagrams: Diagrams;
  /** The project's folder. */
  readonly dir: string;
  /** What a command needs to find this store, quoted for a shell. */
  readonly storeFlags: string;
  /** After how long an instance counts as idle. */
  readonly idleMs?: number;
}

export interface Visit extends Sources {
  /** `--dir`, and then `storeFlags`. */
  readonly flags: string;
  readonly params: Readonly<Record<string, string>>;
  readonly query: Query;
  readonly inbox: readonly Waiting[];
}

export interface View {
  readonly title: string;
  readonly body: Content;
}

export function href(path: string, query: Readonly<Record<string, string | number | null | undefined>> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value ? [[name, String(value)]] : [],
  );
  return `#${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

export const instanceLink = (id: string, machine: string, key: string | null): Markup =>
  html`<a href="${href(`/instances/${id}`)}">${code(machine)} ${key === null ? code(id.slice(0, 12)) : json(key)}</a>`;

export const whyLink = (intent: string, text: Content = 'Why'): Markup =>
  html`<a href="${href(`/intents/${intent}`)}">${text}</a>`;

export type Fact = readonly [name: Content, value: Content];

export const facts = (all: readonly (Fact | false)[], kind = ''): Markup =>
  html`<dl class="${kind}">${all.map((fact) => fact && html`<div><dt>${fact[0]}</dt><dd>${fact[1]}</dd></div>`)}</dl>`;

export function payload(data: Readonly<Record<string, Json>>): Markup {
  const fields = Object.entries(data).map(([name, value]): Fact => [code(name), json(value)]);
  return fields.length > 0 ? facts(fields, 'values') : html`<p class="aside">It has no payload.</p>`;
}

export const command = (verb: string, text: string): Markup =>
  html`<div class="command">${code(text)}<button type="button" data-copy>Copy ${verb}</button></div>`;

export const empty = (title: string, help: string): Markup =>
  html`<div class="card empty"><h2>${title}</h2><p>${prose(help)}</p></div>`;

export function pager(...links: readonly (readonly [text: string, to: string | false])[]): Content {
  const shown = links.flatMap(([text, to]) => (to ? [html`<a href="${to}">${text}</a>`] : []));
  return shown.length > 0 && html`<p class="pager">${shown}</p>`;
}

/** A page past the end is the last one, since a list can shrink while it is being read. */
export function paged<Item>(all: readonly Item[], size: number, path: string, query: Query): [Item[], Content] {
  const last = Math.max(1, Math.ceil(all.length / size));
  const page = Math.min(last, wholeNumber(query, 'page') || 1);
  const links = pager(
    ['Previous', page > 1 && href(path, { page: page - 1 })],
    ['Next', page < last && href(path, { page: page + 1 })],
    ['Last', page + 1 < last && href(path, { page: last })],
  );
  const where = last > 1 && html`<p class="aside">Page ${showNumber(page)} of ${showNumber(last)}</p>`;
  return [all.slice((page - 1) * size, page * size), [where, links]];
}
