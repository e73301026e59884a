// A result as one page that asks for nothing: its policy allows its own script and style, by their hashes, and no more.
import {
  type Checked,
  type CheckResult,
  clipped,
  type Diagnostic,
  type Outline,
  type PropertyStatus,
  type Source,
  type Survey,
  showCount,
  type Verdict,
  verdictOf,
} from '@poly-lang/core';
import { LAST_STEP_NOTES } from '../diagnostic.ts';
import { EXPLANATIONS } from '../explain/explanations.ts';
import { outlineOf } from '../regions.ts';
import { hashOf } from './hash.ts';
import { type Listings, listingsOf } from './listings.ts';
import { badge, type Content, html, type Markup, prose, type Tone } from './markup.ts';
import { reachTables } from './reach.ts';
import { SCRIPT } from './script.ts';
import { stepper } from './stepper.ts';
import { STYLE } from './style.ts';

export interface PageContext {
  readonly version: string;
  readonly sources: readonly Source[];
  readonly outlines: readonly Outline[];
  readonly surveys: readonly Survey[];
}

interface Scene extends PageContext {
  readonly result: CheckResult;
  readonly listings: Listings;
}

const VERDICTS: Readonly<Record<Verdict, { readonly tone: Tone; readonly meaning: string }>> = {
  CLEAN: { tone: 'good', meaning: 'Every check ran to its end and found nothing.' },
  FINDINGS: { tone: 'bad', meaning: 'A property or a rule is broken.' },
  REFUSED: { tone: 'bad', meaning: 'A program was refused, and nothing is proved of it.' },
  INCONCLUSIVE: { tone: 'open', meaning: 'Nothing was found, but a part of the check did not run or proves nothing.' },
  UNDERPOWERED: { tone: 'open', meaning: 'Random runs found nothing. That is not a proof.' },
};

const STATUS_TONES: Readonly<Record<PropertyStatus, Tone>> = {
  holds: 'good',
  broken: 'bad',
  vacuous: 'open',
  unknown: 'open',
};
const CONTENTS_LENGTH_MAX = 160;

const codeBadge = ({ code }: Diagnostic): Markup => badge(VERDICTS[verdictOf(code)].tone, code);

function header({ verdict, diagnostics, checked, assumptions, set = {} }: CheckResult): Markup {
  const { tone, meaning } = VERDICTS[verdict];
  const statuses = checked.flatMap(({ properties }) => properties.map(({ status }) => status));
  const held = statuses.filter((status) => status === 'holds').length;
  const trusted = checked.reduce((sum, { restsOn }) => sum + restsOn.length, assumptions.length);
  const tallies = [
    statuses.length > 0
      ? `Properties that hold: ${held} of ${statuses.length}.`
      : checked.length > 0 && 'No property is declared.',
    trusted > 0 && ` The verdict rests on ${showCount(trusted, 'condition')}, listed below.`,
  ];
  const settings = Object.entries(set).map(([name, value]) => html` <code>${name} = ${value}</code>`);
  const contents = [
    diagnostics.map(
      (each, at) =>
        html`<li>${codeBadge(each)} <a href="#diagnostic-${at}">${prose(clipped(each.message, CONTENTS_LENGTH_MAX))}</a></li>`,
    ),
    checked.map(
      ({ kind, name, states }, at) =>
        html`<li>${badge('quiet', kind)} <a href="#checked-${at}">${name}</a> <span class="aside">${showCount(states, 'state')}</span></li>`,
    ),
  ];
  return html`<header class="card ${tone}"><h1>${verdict}</h1><p>${meaning} ${tallies}</p>
    ${settings.length > 0 && html`<p>Checked with other constants than the program has:${settings}</p>`}</header>
    <nav class="card" aria-label="Contents"><ul>${contents}</ul></nav>`;
}

function diagnosticCard(diagnostic: Diagnostic, at: number, { outlines, listings }: Scene): Markup {
  const { code, message, file, line, column, machine, witness, hint } = diagnostic;
  const { meaning, fix } = EXPLANATIONS[code];
  return html`<article class="card" id="diagnostic-${at}"><h3>${codeBadge(diagnostic)} ${prose(message)}</h3>
    <p class="aside">${listings.link(diagnostic, `${file}:${line}:${column}`)}${machine && ` in ${machine}`}</p>
    ${listings.excerpt(diagnostic)}
    ${witness && stepper(witness, outlineOf(outlines, machine, file), listings, LAST_STEP_NOTES[code])}
    ${hint && html`<p class="hint"><b>Hint:</b> ${prose(hint)}</p>`}
    <details><summary>What ${code} means</summary><p>${prose(meaning)} ${prose(fix)}</p></details></article>`;
}

function propertyList({ name: machine, file, properties }: Checked, { result, outlines, listings }: Scene): Content {
  const outline = outlineOf(outlines, machine, file);
  const items = properties.map(({ name, status, witness }) => {
    const region = outline?.properties.get(name);
    const finding = result.diagnostics.findIndex(
      (each) => each.machine === machine && each.file === file && each.subject === name,
    );
    return html`<li>${badge(STATUS_TONES[status], status)} <b>${name}</b>
      ${status !== 'holds' && finding >= 0 && html` <a href="#diagnostic-${finding}">why</a>`}
      ${region && html`<code>${listings.quote(region)}</code>`}
      ${witness && html`<details><summary>Reached in ${showCount((witness.omitted ?? 0) + witness.steps.length, 'step')}</summary>${stepper(witness, outline, listings)}</details>`}</li>`;
  });
  return html`<h4>Properties</h4>${items.length > 0 ? html`<ul class="properties">${items}</ul>` : html`<p class="aside">None is declared.</p>`}`;
}

function checkedCard(checked: Checked, at: number, scene: Scene): Markup {
  const { name, kind, file, states, transitions, validated, complete, restsOn, sample } = checked;
  const survey = scene.surveys.find((each) => each.name === name && each.file === file);
  const conditions = [
    ...restsOn.map((each) => html`<li>${badge('quiet', each.kind)} ${prose(each.message)}</li>`),
    ...scene.result.assumptions
      .filter((each) => each.machine === name && each.file === file)
      .map(({ code, message }) => html`<li>${badge('quiet', code)} ${prose(message)}</li>`),
  ];
  const shortfall = sample
    ? html`<p>${badge('open', 'sampled')} ${showCount(sample.runs, 'random run')} with seed ${sample.seed} took ${showCount(sample.steps, 'step')}. The counts are of what they met.</p>`
    : !complete && html`<p>${badge('open', 'stopped early')} There may be more states than these.</p>`;
  return html`<article class="card" id="checked-${at}"><h3>${badge('quiet', kind)} ${name}</h3>
    <p class="aside">${file}: ${showCount(states, 'state')}, ${showCount(transitions, 'transition')}, ${showCount(validated, 'step')} validated</p>
    ${shortfall}${propertyList(checked, scene)}
    ${conditions.length > 0 && html`<h4>What this rests on</h4><ul class="properties">${conditions}</ul>`}
    ${survey && reachTables(survey, scene.listings)}</article>`;
}

export function renderPage(result: CheckResult, context: PageContext): string {
  const { sources, version } = context;
  const scene: Scene = { ...context, result, listings: listingsOf(sources) };
  const section = (title: string, cards: readonly Content[]): Content =>
    cards.length > 0 && html`<section><h2>${title}</h2>${cards}</section>`;
  const policy = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; base-uri 'none'; form-action 'none'`;
  const subject = `${sources[0].file}${sources.length > 1 ? ` and ${showCount(sources.length - 1, 'more file')}` : ''}`;
  const page = html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${{ markup: policy }}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${result.verdict}: ${subject}</title><style>${{ markup: STYLE }}</style></head>
    <body>${header(result)}<main>
    ${section(
      'What was found',
      result.diagnostics.map((each, at) => diagnosticCard(each, at, scene)),
    )}
    ${section(
      'What was checked',
      result.checked.map((each, at) => checkedCard(each, at, scene)),
    )}
    ${section('Source', [scene.listings.whole])}</main>
    <footer class="aside">Written by Poly ${version}.</footer><script>${{ markup: SCRIPT }}</script></body></html>`;
  return `${page.markup}\n`;
}
