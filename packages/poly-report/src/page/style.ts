/** What the console shares. */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --well: #f1f3f6; --rule: #d5dae1; --ink: #1b2129; --faint: #566170;
  --accent: #1558c0; --accent-wash: #e4eefe; --good: #116534; --good-wash: #dcf4e3;
  --bad: #b01e1e; --bad-wash: #fde6e4; --open: #7a4e00; --open-wash: #fdf0cd;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101419; --card: #191f27; --well: #222a34; --rule: #38424f; --ink: #e4e9ef; --faint: #a0acba;
    --accent: #8bb8ff; --accent-wash: #1d3152; --good: #79dc9c; --good-wash: #153423;
    --bad: #ff9f96; --bad-wash: #45201e; --open: #f2c666; --open-wash: #3b2f11;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 70rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 2rem; line-height: 1.2; color: var(--tone); }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem; }
h3 { margin: 0; font-size: 1.05rem; }
h4 { margin: 1.4rem 0 .3rem; font-size: .95rem; }
p, ul { margin: .4rem 0; }
ul { padding-left: 1.2rem; }
a { color: var(--accent); }
code, pre, .run, .sequence { font-family: var(--mono); font-size: 13px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
summary { cursor: pointer; }
.good { --tone: var(--good); --wash: var(--good-wash); }
.bad { --tone: var(--bad); --wash: var(--bad-wash); }
.open { --tone: var(--open); --wash: var(--open-wash); }
.quiet { --tone: var(--faint); --wash: var(--well); }
.card { margin: .75rem 0; padding: 1rem 1.2rem; background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
header.card { margin-top: 0; background: var(--wash); border-color: var(--tone); }
nav ul { padding: 0; list-style: none; }
nav li { margin: .25rem 0; }
.badge { padding: .1rem .5rem; border-radius: 1rem; background: var(--wash); color: var(--tone);
  font: 600 12px/1.6 system-ui, sans-serif; display: inline-block; overflow-wrap: normal; }
.aside { color: var(--faint); font: 13px/1.5 system-ui, sans-serif; }
.hint { padding: .5rem .8rem; border-left: 3px solid var(--accent); background: var(--accent-wash); }
`;

export const STYLE = `${BASE_STYLE}pre { margin: .5rem 0; padding: .5rem 0; background: var(--well); border-radius: 6px; white-space: pre-wrap; }
.line { display: block; position: relative; min-height: 1.5em; padding: 0 .6rem 0 4em; scroll-margin-top: 30vh; }
.line::before { content: attr(data-line); position: absolute; left: 0; width: 3.2em; text-align: right; color: var(--faint); white-space: pre; }
.line:target, mark { background: var(--open-wash); color: inherit; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .3rem .5rem; border-top: 1px solid var(--rule); text-align: left; vertical-align: top; font-weight: 400; }
thead th { border: 0; color: var(--faint); font-size: 13px; }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.properties > li { padding: .4rem 0; border-top: 1px solid var(--rule); }
.properties { padding: 0; list-style: none; }
.properties > li > code { display: block; color: var(--faint); }
.reach + .reach { margin-top: .8rem; }
@media (min-width: 44rem) { .reach .figure { width: 7.5rem; } }
.reach .action th { font-weight: 600; }
.reach .check > * { padding-top: .1rem; padding-bottom: .1rem; border: 0; }
.reach .check th { padding-left: 1.4rem; }
.reach .check a { color: inherit; text-decoration-color: var(--rule); }
.reach .check td { color: var(--faint); }
.witness { margin: .8rem 0; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem; padding: .4rem 0;
  position: sticky; top: 0; z-index: 1; background: var(--card); }
.controls button { padding: .35rem .8rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--well);
  color: inherit; font: inherit; cursor: pointer; }
.controls [aria-disabled=true] { opacity: .45; cursor: default; }
.controls output { margin-left: .4rem; font-weight: 600; }
.controls .aside { margin-left: auto; }
.run { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: .8rem; align-items: start; }
.run ol, .state, .sequence { max-height: 80vh; overflow: auto; border: 1px solid var(--rule); border-radius: 6px; }
.run ol { margin: 0; padding: 0; list-style: none; }
.run li { display: flex; align-items: baseline; border-left: 3px solid transparent; }
.run li + li { border-top: 1px solid var(--rule); }
.run li > .aside { padding-right: .6rem; white-space: nowrap; }
.run li button { display: flex; flex: 1; gap: .7rem; padding: .35rem .5rem; border: 0; background: none; color: inherit;
  font: inherit; text-align: left; cursor: pointer; user-select: text; }
.run .number { min-width: 1.4em; color: var(--faint); text-align: right; white-space: nowrap; flex: none; }
.run li.note { padding: .35rem .6rem; color: var(--faint); font: 600 13px/1.5 system-ui, sans-serif; }
.run li.looped { border-left-color: var(--open); }
.run li.note.looped { background: var(--open-wash); color: var(--open); }
.run li.now, .changed { background: var(--accent-wash); }
.outcome, .intents { display: block; }
.outcome span, .intents span { display: inline-block; }
.outcome.rejected, .outcome.unhandled { color: var(--bad); }
.intents { color: var(--accent); }
.state caption { padding: .35rem .5rem; text-align: left; font-weight: 700; }
.state th, .state td { padding: .15rem .5rem; }
.state th { width: 45%; color: var(--faint); }
.state .owner th { background: var(--well); color: inherit; font-weight: 700; }
.changed td { font-weight: 700; }
.sequence svg { display: block; margin: 0 auto; }
.sequence text { fill: var(--ink); text-anchor: middle; }
.heads { position: sticky; top: 0; background: var(--card); }
@media (min-width: 56rem) { .fitted svg { max-width: 100%; height: auto; } }
.heads text, .event .title { font-weight: 700; }
.lifeline { stroke: var(--rule); stroke-width: 2; }
.arrow { fill: none; stroke: var(--ink); stroke-width: 1.3; color: var(--ink); }
.arrow.input, .arrow.untaken { stroke: var(--faint); color: var(--faint); }
.arrow.now { stroke: var(--accent); stroke-width: 2.4; color: var(--accent); }
.arrow .tip { fill: currentColor; stroke: none; }
.untaken { stroke-dasharray: 4 4; }
.event[data-step] { cursor: pointer; }
.event rect { fill: var(--well); stroke: var(--faint); }
.event .detail { fill: var(--faint); font-size: 10.5px; }
.event .number { fill: var(--faint); text-anchor: end; }
.event.untaken rect { fill: var(--card); }
.event.rejected rect, .event.unhandled rect { fill: var(--bad-wash); stroke: var(--bad); }
.event.now rect { stroke: var(--accent); stroke-width: 2.5; }
.event.now.accepted rect { fill: var(--accent-wash); }
.loop rect { fill: var(--open-wash); fill-opacity: .5; stroke: var(--open); }
.loop text { fill: var(--open); text-anchor: start; font-size: 11px; font-weight: 700; }
@media (max-width: 44rem) {
  body { padding: .5rem; }
  .card { padding: .7rem; }
  .run { grid-template-columns: minmax(0, 1fr); }
  .run ol, .state, .sequence { max-height: 45vh; }
  .controls .aside { display: none; }
  .reach th, .reach td { padding-inline: .2rem; }
  .reach .check th { padding-left: .7rem; }
}
@media print {
  .controls { display: none; }
  .run ol, .state, .sequence { max-height: none; }
}
`;
