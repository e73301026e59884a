// The page, which holds nothing of the store, and what surrounds each view that is put into it.
import { hashOf } from '@poly-lang/report/hash';
import { badge, type Content, html, type Markup, prose } from '@poly-lang/report/markup';
import { visible } from '../words/visible.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';
import { exact } from './text.ts';
import type { View } from './view.ts';

export const GUARDS = {
  'content-security-policy': `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-frame-options': 'DENY',
} as const;

export const PAGE = html`<!doctype html><html lang="en"><head><meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
  <title>Poly console</title><style>${{ markup: STYLE }}</style></head>
  <body><div id="app"><noscript>The console needs JavaScript. Without it, use poly inbox and poly ls.</noscript></div>
  <p id="status" role="status"></p><script type="module">${{ markup: SCRIPT }}</script></body></html>`;

const SECTIONS = [
  ['inbox', 'Inbox'],
  ['attention', 'Attention'],
  ['instances', 'Instances'],
  ['budgets', 'Budgets'],
  ['authority', 'Authority'],
] as const;

export type Section = (typeof SECTIONS)[number][0];

export interface Surroundings {
  readonly project: string;
  readonly section: Section | undefined;
  readonly counts: Partial<Record<Section, number>>;
  /** Why effects are not being sent. */
  readonly holds: readonly string[];
}

export function framed({ title, body }: View, { project, section, counts, holds }: Surroundings): Markup {
  const link = ([name, text]: (typeof SECTIONS)[number]): Content =>
    html`<a href="#/${name}"${name === section && html` aria-current="page"`}>${text}${Boolean(counts[name]) && [' ', badge('open', String(counts[name]))]}</a>`;
  return html`<title>${counts.inbox ? `(${counts.inbox}) ` : ''}${visible(`${title} · ${project}`)}</title>
    <header class="top" data-waiting="${counts.inbox ?? 0}"><p><b>${exact(project)}</b> <span class="aside">Poly console, read-only</span></p>
    <nav aria-label="Sections">${SECTIONS.map(link)}</nav></header>
    <div id="holds">${holds.map((hold) => html`<p class="notice bad">${exact(hold)}</p>`)}</div>
    <main id="view"><h1 tabindex="-1">${exact(title)}</h1>${body}</main>`;
}

const WAY_IN =
  'Each link works once. The newest is under `console` in the log of `poly run`, or in the file that the log names as `consoleFile`.';

export const lockedOut = (why: string): Markup =>
  html`<title>Poly console</title><main id="locked"><h1 tabindex="-1">Poly console</h1>
    <div class="card empty"><h2>Open the newest link</h2><p>${why}</p><p>${prose(WAY_IN)}</p></div></main>`;
