'use strict';
// Lays the page out. Labels and host names are the user's, so all text goes through text nodes.

const page = JSON.parse(document.getElementById('data').textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function add(parent, tag, properties = {}, ...children) {
  return parent.appendChild(element(tag, properties, ...children));
}

function addChapter(id, title) {
  add(document.querySelector('nav'), 'a', { href: '#' + id }, title);
  return add(document.querySelector('main'), 'section', { id }, element('h2', {}, title));
}

// Returns a function that applies the present choice.
function addChoice(parent, name, labels, onChange, first = 0) {
  const select = add(parent, 'select', { ariaLabel: name }, ...labels.map(label => element('option', {}, label)));
  select.selectedIndex = first;
  select.hidden = labels.length < 2;
  select.onchange = () => onChange(select.selectedIndex);
  return () => onChange(select.selectedIndex);
}

function addTable(parent, { title, headings, rows, sentences, first_text_column: firstText }, sortable) {
  if (title) add(parent, 'h3', {}, title);
  if (rows.length) {
    const numbers = headings.map((unused, at) => at < firstText || (at > 0 && rows.some(row => /^\d/.test(row[at])) && rows.every(row => /^(\d+\.?\d*|-)$/.test(row[at]))));
    const kind = (text, at) => /^(SLOW |WRONG )/.test(text) || (headings[at] === 'findings' && text !== '-') ? 'bad'
      : headings[at] === 'verdict' ? text.match(/^\w*/)[0] : '';
    const cell = (text, at) => element('td', { className: `${numbers[at] ? 'number' : /\S{24}/.test(text) ? 'long' : ''} ${kind(text, at)}` }, text);
    const heads = headings.map((text, at) => element('th', { className: numbers[at] ? 'number' : '' }, sortable ? element('button', {}, text) : text));
    const body = element('tbody', {});
    rows.forEach(cells => add(body, 'tr', {}, ...cells.map(cell)));
    add(parent, 'div', { className: 'scroll' }, element('table', {}, element('thead', {}, element('tr', {}, ...heads)), body));
    if (sortable) heads.forEach((head, at) => { head.onclick = () => sortBy(body, heads, at, numbers[at]); });
  }
  sentences.forEach(sentence => add(parent, 'p', { className: rows.length ? 'hint' : '' }, sentence));
}

function sortBy(body, heads, column, numeric) {
  const sign = heads[column].ariaSort === 'ascending' ? -1 : 1;
  heads.forEach((head, at) => { head.ariaSort = at !== column ? null : sign > 0 ? 'ascending' : 'descending'; });
  const order = numeric ? (a, b) => (Number(a) || 0) - (Number(b) || 0) : new Intl.Collator('en', { numeric: true }).compare;
  [...body.rows].sort((a, b) => sign * order(a.cells[column].textContent, b.cells[column].textContent)).forEach(row => body.append(row));
}

function showAnswer({ banners, tables, remarks }) {
  const chapter = add(document.querySelector('main'), 'section', { id: 'answer' });
  const addRemarks = (title, levels) => {
    const shown = remarks.filter(remark => levels.includes(remark.level));
    if (shown.length) add(chapter, 'h3', {}, title);
    shown.forEach(({ level, text }) => add(chapter, 'p', { className: 'remark ' + level }, text));
  };
  banners.forEach(({ level, word, text }) => add(chapter, 'p', { className: 'banner ' + level }, element('strong', {}, word), text));
  addRemarks('Findings', ['bad']);
  addRemarks('Warnings', ['warning']);
  tables.forEach(table => addTable(chapter, table));
  addRemarks('Notes', ['note']);
}

function showComparisons(chapter) {
  for (const { threshold, dots, sections } of page.comparisons) {
    addTable(chapter, sections.at(-1));
    drawRatios(chapter, dots, threshold);
    sections.slice(0, -1).forEach(section => addTable(chapter, section));
  }
}

function showTables(id, title, sections, sortable) {
  if (!sections.length) return;
  const chapter = addChapter(id, title);
  sections.forEach(section => addTable(chapter, section, sortable));
}

// Paper gets the light colours, open tables that fit, and charts of its own width.
function prepareForPaper(printing) {
  document.documentElement.classList.toggle('print', printing);
  document.querySelectorAll('details').forEach(details => { details.open = printing; });
  document.querySelectorAll('table').forEach(table => {
    table.style.zoom = '';
    if (printing) table.style.zoom = Math.min(1, 0.95 * table.parentNode.clientWidth / table.offsetWidth);
  });
  redrawAll();
}

async function showPage() {
  document.title = page.title + ' – Linkgauge';
  document.querySelector('h1').textContent = page.title;
  showAnswer(page.answer);
  if (page.history) showHistory(addChapter('history', 'History'), page.history);
  else if (page.comparisons.length) showComparisons(addChapter('comparisons', 'Comparisons'));
  showTables('hosts', 'Hosts', page.hosts, true);
  const heatMap = page.maps.length ? showHeatMap(addChapter('links', 'Links')) : null;
  showCurves('load', 'Latency against load');
  showCurves('pairs', 'Scaling over pairs');
  showCurves('ranks', 'Scaling over ranks');
  showCurves('size', 'Time and bandwidth against size');
  if (page.distributions.length) showDistributions(addChapter('distributions', 'Distributions'));
  showTables('memory', 'Memory', page.memory);
  showTables('profilers', 'Profilers', page.profilers);
  if (page.figures.length) {
    const chapter = addChapter('figures', 'Figures');
    page.figures.forEach(table => addTable(add(chapter, 'details', {}, element('summary', {}, table.title)), { ...table, title: '' }));
  }
  if (page.history && page.comparisons.length) showComparisons(addChapter('comparisons', 'Comparisons'));
  showTables('provenance', 'Provenance', [page.provenance]);
  addEventListener('beforeprint', () => prepareForPaper(true));
  addEventListener('afterprint', () => prepareForPaper(false));
  matchMedia('(prefers-color-scheme: dark)').onchange = redrawAll;
  await heatMap;
  document.body.dataset.drawn = 'yes';
}
