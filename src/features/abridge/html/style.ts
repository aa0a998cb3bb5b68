export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --line: #d5d9df; --text: #1d2129; --faint: #5d6673; --link: #0b5cc4;
  --added: #e7f8ec; --added-word: #a9e8bb; --removed: #fdecec; --removed-word: #f8bcbc;
  --fold: #edf3fc; --warning: #7a4f00; --warning-back: #fff5d6; --read: #19733a;
  --number: 3.2rem; --gutter: calc(2 * var(--number) + .5rem);
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1d2128; --line: #353c47; --text: #e0e4ea; --faint: #98a2b0; --link: #7db4ff;
    --added: #15291e; --added-word: #215c36; --removed: #331b1e; --removed-word: #752b31;
    --fold: #182335; --warning: #f0c866; --warning-back: #332a12; --read: #66cf8a;
  }
}
* { box-sizing: border-box; }
.row, .hunk, .thread { scroll-margin-top: 6rem; }
.file { scroll-margin-top: .5rem; }
body { margin: 0 auto; max-width: 110rem; padding: 1.5rem; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 0 0 .4rem; font-size: .95rem; }
h3 { margin: 0; font-size: inherit; }
p { margin: .2rem 0; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
code, .row::after { font: 12.5px/20px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; white-space: pre-wrap; tab-size: 4; }
summary { cursor: pointer; }
.aside, .end { color: var(--faint); font-weight: normal; }
.end { margin-left: auto; font-size: 12px; white-space: nowrap; }
.read { color: var(--read); font-weight: 600; }
.badge { padding: 0 .5rem; border: 1px solid; border-radius: 1rem; color: var(--faint); font-size: 12px; }
.badge.news { color: var(--link); }
.badge.warning { color: var(--warning); }

header { margin-bottom: 1.25rem; padding-bottom: 1rem; border-bottom: 1px solid var(--line); }
.standing { margin-top: .6rem; font-weight: 600; }
.note, .fact { padding: .25rem .75rem; background: var(--warning-back); color: var(--warning); }
.fact { margin: 0; }
.receipt > summary { color: var(--faint); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem; margin: .4rem 0 0 1rem; }
dt { color: var(--faint); }
dt::first-letter { text-transform: uppercase; }
dd { margin: 0; }
.overview, nav { margin-bottom: 1.25rem; }
.overview ul { margin: 0; padding-left: 1.2rem; }
.overview dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.4rem 1rem; }
.overview dt { font-weight: 600; }
.overview dd { margin: 0; min-width: 0; overflow-wrap: anywhere; }
.overview dd > ul { padding: 0; list-style: none; }
.overview .thread { margin-left: 0; }
nav { font-size: 13px; }
.chapter { margin: .9rem 0 .3rem; }
nav ol { margin: 0; padding: 0; list-style: none; }
nav li { display: flex; gap: .5rem; padding: .1rem 0; }
nav a { color: inherit; }
nav a > span { display: inline-block; text-decoration: inherit; }
.group > summary { margin: .5rem 0; color: var(--faint); font-weight: 600; }

.file, .envelope { margin-bottom: 1rem; border: 1px solid var(--line); border-radius: 6px; overflow: clip; }
.file > summary, .thread > summary, .hunk { display: flex; align-items: baseline; gap: .6rem; padding: .4rem .75rem; }
.file > summary { position: sticky; top: 0; z-index: 1; background: var(--panel); box-shadow: 0 1px var(--line); }
.file > summary::before, .thread > summary::before, .fold > summary::before, .why::before { content: '▸ '; color: var(--faint); }
.file[open] > summary::before, .thread[open] > summary::before, .fold[open] > summary::before,
.elided[open] .why::before { content: '▾ '; }
summary::-webkit-details-marker { display: none; }
.hunk { padding-block: .1rem; border-top: 1px solid var(--line); background: var(--panel); color: var(--faint); font-size: 12.5px; }
.row { display: grid; grid-template-columns: var(--number) var(--number) minmax(0, 1fr); min-height: 20px; }
.row > i { padding-right: .5rem; color: var(--faint); font: 11.5px/20px ui-monospace, Menlo, Consolas, monospace;
  text-align: right; white-space: nowrap; user-select: none; }
.row > code, .row::after { grid-column: 3; padding: 0 .5rem 0 calc(.5rem + 1ch); text-indent: -1ch; }
.envelope .row { display: block; }
.raw { color: var(--faint); }
.envelope .raw { color: inherit; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.gone { background: var(--warning-back); color: var(--warning); }
mark { border-radius: 2px; color: inherit; }
.added mark { background: var(--added-word); }
.removed mark { background: var(--removed-word); }
.unseen { outline: 1px solid; background: var(--warning-back); color: var(--warning); }
.row:target { outline: 2px solid var(--link); outline-offset: -2px; }

.continues { border: 0; background: none; }
.continues::before { content: '⋯'; margin-left: var(--gutter); }
.continues > :is(code, b) { display: none; }
body:has(#columns:checked) {
  .change { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); grid-auto-flow: dense; }
  .change > * { grid-column: 1 / -1; }
  .change > :is(.added, .removed) { grid-column: 1; grid-template-columns: var(--number) minmax(0, 1fr); }
  .change > .added { grid-column: 2; }
  .change > .added > i:first-child, .change > .removed > i + i { display: none; }
  .change > .row > code { grid-column: 2; }
  .row[data-code] { grid-template-columns: repeat(2, var(--number) minmax(0, 1fr)); }
  .row[data-code] > code { grid-area: 1 / 2; }
  .row[data-code] > i + i { grid-area: 1 / 3; }
  .row[data-code]::after { content: attr(data-code); grid-area: 1 / 4; }
}

.fold > summary { display: block; padding: .1rem .75rem .1rem var(--gutter); background: var(--fold); color: var(--link);
  font-size: 12.5px; }
.fold > summary > span + span::before { content: ' · '; }
.fold[open] { border-bottom: 1px dashed var(--line); }
.slight > summary { padding-block: 0; background: none; color: var(--faint); font-size: 10.5px; line-height: 14px; }
.slight > summary b { font-weight: normal; }
.fold > summary:hover { text-decoration: underline; }
.why { margin-left: 1rem; color: var(--link); font-family: system-ui, sans-serif; }
.elided[open] .short, .elided[open] > summary > i { display: none; }
.remark { margin: 0; padding: .1rem .75rem .1rem var(--gutter); color: var(--faint); font-size: 12.5px; }
.odd { background: var(--warning-back); color: var(--warning); }

.thread { max-width: 52rem; margin: .5rem .75rem .5rem var(--gutter); border: 1px solid var(--line);
  border-left: 3px solid var(--link); border-radius: 4px; background: var(--panel); }
.thread > summary { flex-wrap: wrap; font-size: 12.5px; }
.thread blockquote { margin: 0; background: var(--page); }
.thread blockquote > div { padding: 0 .75rem; }
.comment { padding: .4rem .75rem; border-top: 1px solid var(--line); }
.comment p { min-height: 1.5em; margin: 0; white-space: pre-wrap; }

@media screen and (min-width: 70rem) {
  body { display: grid; grid-template-columns: 18rem minmax(0, 1fr); column-gap: 1.5rem; }
  header { grid-column: 1 / -1; }
  nav { position: sticky; top: .5rem; align-self: start; max-height: calc(100vh - 1rem); padding-right: .5rem; overflow-y: auto; }
}
@media (max-width: 40rem) {
  :root { --number: 2.2rem; }
  body { padding: .5rem; }
  .thread { margin-left: .75rem; }
}
`;
