// A report as one HTML page that loads nothing and runs nothing.
//
// Invariant: text from the web reaches the page only through `text`, and a link only leads to http or https.
import type { Report } from './report.js';
import { type Bar, type Chart, type Faults, sectionsOf, type Table } from './sections.js';

const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2129; --dim: #5a6573; --line: #e3e6eb; --bar: #2b6fc4; --bad: #c8442f; --warn: #946200 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161b; --card: #1b2129; --ink: #e6eaef; --dim: #9aa6b4; --line: #2d3641; --bar: #6aa8f0; --bad: #f08a76; --warn: #e3b341 }
}
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 72rem; padding: 2rem 1rem; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.6rem } h2 { margin: 0 0 .6rem; font-size: 1rem }
p { margin: .5rem 0 0; color: var(--dim); font-size: .85rem }
a { color: var(--bar); text-decoration: none } a:hover { text-decoration: underline }
section, dl div { padding: 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; overflow-x: auto }
dl, main { display: grid; gap: 1rem; margin: 1rem 0 }
dl { grid-template-columns: repeat(4, 1fr) } dt { color: var(--dim); font-size: .85rem } dd { margin: 0; font-size: 1.5rem; font-weight: 600 }
main { grid-template-columns: repeat(2, minmax(0, 1fr)) } .wide { grid-column: 1 / -1 }
@media (max-width: 48rem) { dl { grid-template-columns: repeat(2, 1fr) } main { grid-template-columns: minmax(0, 1fr) } }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem 0 .25rem .75rem; text-align: right; white-space: nowrap; font-weight: 400 }
tr > :first-child { padding-left: 0; min-width: 6rem; text-align: left; white-space: normal }
thead th { color: var(--dim); font-size: .85rem } thead + tbody tr, details { border-top: 1px solid var(--line) }
.chart th { width: 40% } .chart td:last-child { width: 4.5rem }
svg { display: block; width: 100%; height: 14px; border-radius: 2px; background: var(--page) } rect { fill: var(--bar) } rect.bad { fill: var(--bad) }
summary { padding: .5rem 0; cursor: pointer } summary b { float: right; color: var(--tone) }
summary i { display: inline-block; width: 4.5rem; color: var(--tone); font-size: .85rem; font-style: normal; font-weight: 600 }
.is-error { --tone: var(--bad) } .is-warning { --tone: var(--warn) } .is-notice { --tone: var(--dim) } details p { margin: 0 0 .5rem 1.1rem; color: var(--ink) }
ul { margin: 0 0 .75rem; padding-left: 1.1rem; list-style: none } li { margin: .3rem 0 } li span { display: block; color: var(--dim); font-size: .85rem }
.warning { color: var(--bad); font-size: 1rem }`;

export function reportHtml(report: Report): string {
  const { title, warning, headlines, charts, tables, faults, passed } = sectionsOf(report);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${text(title)}</title>
<style>${STYLE}</style>
<h1>${text(title)}</h1>
<p>Made by shoal on ${text(report.createdAt.slice(0, 16).replace('T', ' at '))} UTC</p>
${warning ? `<p class="warning">${text(warning)}</p>` : ''}
<dl>${headlines.map(([name, figure]) => `<div><dt>${text(name)}</dt><dd>${text(figure)}</dd></div>`).join('')}</dl>
<main>
${charts.map(chartHtml).join('\n')}
${tables.map(tableHtml).join('\n')}
<section class="wide"><h2>Site audit</h2>
${faults.map(faultsHtml).join('\n')}
${noteHtml(passed)}
${faults.some(({ more }) => more) ? '<p><code>shoal export --table issues</code> lists every issue.</p>' : ''}
</section>
</main>
</html>
`;
}

/** A table whose middle column is drawn, so that a screen reader gets the figures. */
function chartHtml({ title, note, bars }: Chart): string {
  const row = ({ label, figure, part, isBad }: Bar): string => {
    const width = part > 0 ? Math.max(0.8, part * 100).toFixed(1) : 0;
    const bar = `<svg aria-hidden="true"><rect${isBad ? ' class="bad"' : ''} width="${width}%" height="14" rx="2"/></svg>`;
    return `<tr><th scope="row">${text(label)}</th><td>${bar}</td><td>${text(figure)}</td></tr>`;
  };
  return `<section><h2>${text(title)}</h2><table class="chart">${bars.map(row).join('')}</table>${noteHtml(note)}</section>`;
}

function tableHtml({ title, note, heads, rows }: Table): string {
  const head = heads.map((name) => `<th scope="col">${text(name)}</th>`).join('');
  const body = rows.map((cells) => `<tr>${cells.map((cell) => `<td>${linked(cell)}</td>`).join('')}</tr>`).join('');
  const table = `<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
  return `<section${heads.length > 2 ? ' class="wide"' : ''}><h2>${text(title)}</h2>${table}${noteHtml(note)}</section>`;
}

function faultsHtml({ title, severity, fix, count, more, examples }: Faults): string {
  const items = examples.map(({ url, detail }) => `<li>${linked(url)}<span>${text(detail)}</span></li>`);
  if (more) items.push(`<li><span>${text(more)}</span></li>`);
  const summary = `<summary class="is-${severity}"><i>${severity}</i> ${text(title)} <b>${text(count)}</b></summary>`;
  return `<details>${summary}${noteHtml(`To mend: ${fix}`)}<ul>${items.join('')}</ul></details>`;
}

function noteHtml(note: string | undefined): string {
  return note ? `<p>${text(note)}</p>` : '';
}

function linked(value: string): string {
  return /^https?:\/\//.test(value) ? `<a href="${text(value)}">${text(value)}</a>` : text(value);
}

function text(value: string): string {
  return value.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '').replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}
