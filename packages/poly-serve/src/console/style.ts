import { BASE_STYLE } from '@poly-lang/report/style';

export const STYLE = `${BASE_STYLE}
body { padding-top: 0; }
h1 { margin: 1.4rem 0 .3rem; font-size: 1.5rem; color: inherit; }
h1:focus-visible { outline: 0; }
h2 { margin: 0 0 .5rem; font-size: 1.1rem; }
h2 code { font-size: 1rem; }
h2 .badge { vertical-align: 2px; }
h3 { margin: 1rem 0 .35rem; font-size: .9rem; }
:focus-visible { outline-offset: 2px; }
time { font-variant-numeric: tabular-nums; }
mark { border-radius: 3px; background: var(--bad-wash); color: var(--bad); font-family: var(--mono); }
.exact { white-space: break-spaces; unicode-bidi: isolate; font-variant-ligatures: none; }
dd, .notice, .findings > li, .rows > li > div, .timeline > li > div { overflow: clip; overflow-clip-margin: 4px; }
button, input, select { min-height: 2.4rem; padding: .3rem .8rem; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; }
button { cursor: pointer; white-space: nowrap; }
button:hover { border-color: var(--accent); }
summary { margin-top: .8rem; padding: .2rem 0; color: var(--accent); }
.top { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 1.5rem;
  border-bottom: 1px solid var(--rule); }
.top p { margin: .8rem 0 .2rem; }
nav { display: flex; flex-wrap: wrap; gap: 0 1.3rem; }
nav a { padding: .7rem 0; border-bottom: 2px solid transparent; color: var(--faint); text-decoration: none; white-space: nowrap; }
nav a:hover, nav [aria-current] { border-color: var(--accent); color: var(--ink); }
.notice { padding: .5rem .8rem; border-left: 3px solid var(--tone); border-radius: 0 6px 6px 0; background: var(--wash); }
.empty { padding: 3rem 1.5rem; text-align: center; }
.empty p { max-width: 36rem; margin-inline: auto; color: var(--faint); }
.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 1.2rem; align-items: start; }
.instance { display: grid; grid-template: auto 1fr / minmax(0, 2fr) minmax(0, 3fr); gap: .8rem; align-items: start; }
.instance > .card { margin: 0; }
#diagram { grid-row: span 2; }
.notice > b { display: block; }
dl { margin: 0; }
dl > div { display: grid; grid-template-columns: 7rem minmax(0, 1fr); gap: .6rem; padding: .15rem 0; }
dt { color: var(--faint); }
dd { margin: 0; }
.values { border: 1px solid var(--rule); border-radius: 6px; }
.values > div { padding: .3rem .6rem; }
.values > div + div, .findings > li + li, .rows > li + li { border-top: 1px solid var(--rule); }
.findings, .rows, .timeline { padding: 0; list-style: none; }
.findings > li { padding: .35rem 0; }
.rows > li { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto; gap: .1rem 1rem; padding: .6rem 1.2rem;
  align-items: baseline; }
.timeline { margin: .6rem 0 0 .3rem; }
.timeline > li { position: relative; padding: 0 0 .8rem 1.1rem; border-left: 2px solid var(--rule); }
.timeline > li::before { content: ""; position: absolute; top: .3rem; left: -6px; width: 10px; height: 10px; border-radius: 50%;
  background: var(--tone, var(--faint)); }
.timeline > .bold { --tone: var(--accent); }
.bold > .title { font-weight: 600; }
.command { display: flex; align-items: center; gap: .8rem; margin: .4rem 0; padding: .5rem .5rem .5rem .8rem; border-radius: 6px;
  border: 1px solid var(--rule); background: var(--well); }
.command code { flex: 1; user-select: all; word-break: break-all; }
.command button { min-width: 8.5rem; }
.search { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; margin: .8rem 0; }
.search label { display: grid; grid-template-columns: minmax(0, 1fr); flex: 0 1 16rem; color: var(--faint); font-size: 13px; }
.search :is(input, select) { color: var(--ink); font-size: 16px; }
.pager, .spread { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
.pager a { padding: .4rem 0; }
.spread { justify-content: space-between; }
.bar { display: block; width: 100%; height: 10px; margin: .3rem 0; border-radius: 5px; background: var(--rule); fill: var(--tone); }
.bar .reserved { opacity: .45; }
.diagram { display: block; max-width: 100%; height: auto; margin: .8rem auto; font: 13px var(--mono); color: var(--faint); }
.diagram text { fill: currentColor; unicode-bidi: bidi-override; }
.diagram path { fill: none; stroke: currentColor; stroke-width: 1.2; }
.diagram :is(.tip, circle) { fill: currentColor; stroke: none; }
.box { color: var(--ink); }
.box rect { fill: var(--well); stroke: var(--faint); }
.current { color: var(--accent); }
.current .leaving path { stroke-width: 2; }
.current .box { color: var(--card); font-weight: 700; }
.current .box rect { fill: var(--accent); stroke: var(--card); }
#status { position: fixed; inset: auto 1rem 1rem; width: fit-content; margin: 0 auto; padding: .5rem 1rem; border-radius: 6px;
  background: var(--ink); color: var(--page); pointer-events: none; }
#status:empty { padding: 0; }
.stale #app { opacity: .6; }
.stale #status { background: var(--bad); }
@media (max-width: 44rem) {
  body { padding-inline: .6rem; }
  nav { flex: 1 0 100%; justify-content: space-between; align-items: baseline; gap: 0 .35rem; font-size: 12px; }
  nav .badge { padding: 0 .3rem; font-size: 11px; }
  .card:not(.rows, .empty) { padding: .8rem; }
  #diagram { grid-row: auto; }
  #state { order: -1; }
  .instance { grid-template-rows: none; }
  .columns, .instance, .rows > li { grid-template-columns: minmax(0, 1fr); }
  .rows > li { padding-inline: .8rem; }
  dl > div { grid-template-columns: 5.4rem minmax(0, 1fr); gap: .4rem; }
  dl { font-size: 14px; }
  .command { flex-direction: column; align-items: stretch; gap: .4rem; padding: .6rem; }
  .search label { flex: 1 1 7rem; }
}
`;
